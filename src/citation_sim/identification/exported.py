"""A run as ``flight-rl export`` writes it: a row a step, with the state at the step's start."""

from array import array
from pathlib import Path

import numpy as np

from citation_sim import _core
from citation_sim.checks import Floats
from citation_sim.conditions import Damage
from citation_sim.errors import InputError
from citation_sim.identification.tables import number, read_table

_SURFACES = ("elevator", "aileron", "rudder")
_STATES = (
    *("p_radps", "q_radps", "r_radps", "airspeed_mps"),
    *(f"{angle}_rad" for angle in ("alpha", "beta", "roll", "pitch", "heading")),
    *("altitude_m", "north_m", "east_m"),
)
_COMMANDS = tuple(f"{surface}_rad" for surface in _SURFACES)
_DEFLECTIONS = tuple(f"{surface}_deflection_rad" for surface in _SURFACES)
_DAMAGE = ("cg_shift_m", "tail_loss", "icing")
_OWN_THRUST = ("engine_1_throttle", "reference_airspeed_mps")
_IDEAL_SERVO_ERROR = 2e-4  # rad; above what is lost in working out the yaw damper's share
_LARGEST_MOVE = 10.0  # m in a step


def read_exported(path: Path, most_bytes: int) -> tuple[Floats, Floats, Damage | None, int]:
    """Return the states (N + 1, 12), the commands (N, 3), and any damage with the row of its onset."""
    columns = _read_columns(path, most_bytes)

    def block(names: tuple[str, ...]) -> Floats:
        return np.column_stack([columns[name] for name in names])

    states, commands = block(_STATES), block(_COMMANDS)
    if len(states) < 3 or not np.allclose(np.diff(columns["time_s"]), _core.TIME_STEP, atol=1e-4):
        raise InputError(f"{path}: time_s must rise by 0.01 s a row, over three rows or more")
    if np.abs(np.diff(states[:, 9:], axis=0)).max() > _LARGEST_MOVE:
        raise InputError(f"{path}: the position jumps, as at a reset; give each flight a file")
    if columns.keys() >= set(_DEFLECTIONS):
        commands = _behind_servos(commands, block(_DEFLECTIONS), states[:, 2])
    if not columns.keys() >= set(_DAMAGE):
        return states, commands[:-1], None, 0
    levels = block(_DAMAGE)
    onset = int(levels.any(axis=1).argmax())
    if (levels[onset:] != levels[-1]).any():
        raise InputError(f"{path}: the damage changes more than once; a record can have one onset")
    return states, commands[:-1], Damage(*levels[-1]), onset


def _read_columns(path: Path, most_bytes: int) -> dict[str, Floats]:
    header, rows = read_table(path, most_bytes)
    needed = ("time_s", *_STATES, *_COMMANDS)
    for name in needed:
        if header.count(name) != 1:
            raise InputError(f"{path}: the first line must name the column {name!r} once, as export does")
    if own := set(header) & set(_OWN_THRUST):
        raise InputError(f"{path}: has {min(own)}, but the fit needs the auto-throttle to hold one airspeed")
    names = [*needed, *(name for name in (*_DEFLECTIONS, *_DAMAGE) if name in header)]
    indices, values = [header.index(name) for name in names], array("d")
    for count, row in enumerate(rows, 1):
        try:
            values.extend(number(row[index]) for index in indices)
        except ValueError:
            index = indices[len(values) % len(indices)]
            raise InputError(
                f"{path}: {header[index]} in row {count} is {row[index]!r:.40}, not a number"
            ) from None
    table = np.array(values).reshape(-1, len(names))
    if not np.isfinite(table).all():
        raise InputError(f"{path}: {names[np.isfinite(table).all(axis=0).argmin()]} must be finite")
    return dict(zip(names, table.T, strict=True))


def _behind_servos(commands: Floats, deflections: Floats, yaw_rate: Floats) -> Floats:
    """Return the commands that give these deflections through ideal servos, as the fit assumes them."""
    from scipy.signal import lfilter

    half = _core.TIME_STEP / _core.YAW_DAMPER_WASHOUT / 2
    washed_out = lfilter((1, -1), (1 + half, half - 1), yaw_rate)
    acting = (deflections - np.outer(_core.YAW_DAMPER_GAIN * washed_out, (0, 0, 1)))[2:]
    if (
        np.abs(acting - np.clip(commands[:-2], _core.SURFACE_MIN, _core.SURFACE_MAX)).max()
        < _IDEAL_SERVO_ERROR
    ):
        return commands
    return np.vstack((acting, acting[-1], acting[-1]))
