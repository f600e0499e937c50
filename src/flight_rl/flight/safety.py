"""How safe a flight was: its extremes, the limits that it passed, and how it dealt with its first fault."""

import math
from collections.abc import Sequence

import numpy as np

from flight_rl.airframe import Airframe
from flight_rl.control.interface import AIRSPEED, ALPHA, DT, GRAVITY, STATES, Vector
from flight_rl.flight.faults import Fault
from flight_rl.plants.interface import SPECIFIC_FORCE

LARGEST_FINAL_ALTITUDE_ERROR = 100.0  # m

_LEAST_BANDS = {"altitude": 10.0, "pitch": math.radians(2.0), "roll": math.radians(5.0)}  # m, rad
_LEAST_BANDS["heading"] = _LEAST_BANDS["roll"]
_BAND_OVER_HEALTHY = 1.5  # times the largest error before the fault
_SETTLED_STEPS = round(2.0 / DT)
_START_STEPS = round(1.0 / DT)  # The Citation starts untrimmed, at up to 2.8 g whatever flies it.
_IDENTIFIED_SHARE = 0.75  # of a change in effectiveness


class Extremes:
    """The least and greatest load factor, angle of attack and airspeed, and the altitude error.

    The load factor of the first second counts only if the flight is no longer.
    """

    def __init__(self) -> None:
        self._steps = 0
        self._lowest = np.full(3, np.inf)
        self._highest = np.full(3, -np.inf)
        self._altitude_error: float | None = None
        self._final_altitude_error = 0.0

    def add(self, states: Vector, motions: Vector, errors: dict[str, Vector]) -> None:
        """Count a block of steps, with the absolute error of each tracked channel."""
        load_factor = -motions[:, SPECIFIC_FORCE][:, 2] / GRAVITY
        if 0 <= (start := _START_STEPS - self._steps) < len(states):
            load_factor[:start] = self._lowest[0] = self._highest[0] = load_factor[start]
        self._steps += len(states)
        values = np.stack((load_factor, states[:, ALPHA], states[:, AIRSPEED]))
        self._lowest = np.minimum(self._lowest, values.min(axis=1))
        self._highest = np.maximum(self._highest, values.max(axis=1))
        if (error := errors.get("altitude")) is not None:
            self._altitude_error = max(self._altitude_error or 0.0, error.max().item())
            self._final_altitude_error = error.item(-1)

    def as_dict(self) -> dict[str, float]:
        """As a result holds them; empty before the first step."""
        if np.isinf(self._lowest).all():
            return {}
        (load_min, alpha_min, speed_min), (load_max, alpha_max, speed_max) = (
            self._lowest.tolist(),
            self._highest.tolist(),
        )
        return {
            "load_factor_min": load_min,
            "load_factor_max": load_max,
            "alpha_min_deg": math.degrees(alpha_min),
            "alpha_max_deg": math.degrees(alpha_max),
            "airspeed_min_mps": speed_min,
            "airspeed_max_mps": speed_max,
        } | ({} if self._altitude_error is None else {"altitude_error_max_m": self._altitude_error})

    def limits_exceeded(self, airframe: Airframe) -> list[str]:
        """The names of the limits that the flight passed."""
        least_load, most_load = airframe.load_limits
        passed = {
            "stall": self._highest[1] > airframe.stall_alpha,
            "load factor": self._lowest[0] < least_load or self._highest[0] > most_load,
            "altitude": self._final_altitude_error > LARGEST_FINAL_ALTITUDE_ERROR,
        }
        return [name for name, exceeded in passed.items() if exceeded]


class Recovery:
    """The times from the first fault's onset until the controller names it, and until it tracks again."""

    def __init__(self) -> None:
        self.onset: int | None = None  # the step
        self.time_to_identify: float | None = None
        self.blamed: list[str] = []
        self._bands = dict(_LEAST_BANDS)
        self._steps = 0
        self._last_outside: int | None = None

    def diagnose(
        self,
        step: int,
        faults: Sequence[Fault],
        effectiveness: Sequence[float],
        identified: Vector | None,
        blamed: Sequence[bool] | None,
    ) -> None:
        """Compare what the controller believes with the faults that act and the true effectiveness."""
        suspects = [name for name, is_blamed in zip(STATES, blamed or (), strict=False) if is_blamed]
        self.blamed += [name for name in suspects if name not in self.blamed]
        if self.onset is None or self.time_to_identify is not None:
            return
        found = [fault.sensor in suspects for fault in faults if fault.sensor] + [
            identified is not None
            and abs(identified[index] - true) <= (1 - _IDENTIFIED_SHARE) * abs(1 - true)
            for index, true in enumerate(effectiveness)
            if true != 1
        ]
        if found and all(found):
            self.time_to_identify = round((step - self.onset) * DT, 2)

    def add(self, steps: int, errors: dict[str, Vector]) -> None:
        """Count a block of steps, with the absolute error of each tracked channel."""
        healthy = steps if self.onset is None else min(max(self.onset - self._steps, 0), steps)
        for channel in errors.keys() & self._bands.keys():
            before, after = np.split(errors[channel], [healthy])
            band = self._bands[channel] = max(
                self._bands[channel], _BAND_OVER_HEALTHY * before.max(initial=0)
            )
            if (outside := np.flatnonzero(after > band)).size:
                self._last_outside = max(self._last_outside or 0, self._steps + healthy + outside.item(-1))
        self._steps += steps

    @property
    def time_to_recover(self) -> float | None:
        """Until the errors are back within their bands for good; None without a fault, or if they are not."""
        if self.onset is None:
            return None
        if self._last_outside is None:
            return 0.0
        settled = self._steps - self._last_outside > _SETTLED_STEPS
        return round((self._last_outside + 1 - self.onset) * DT, 2) if settled else None
