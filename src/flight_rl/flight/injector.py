"""The fault injector: what becomes of a command on its way to the aircraft."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from flight_rl.airframe import Airframe, default_airframe
from flight_rl.control.interface import DT, SURFACES, Vector
from flight_rl.flight.faults import Fault, FaultSchedule, step_at
from flight_rl.plants.interface import Damage


class Actuation(NamedTuple):
    """One step's input to the simulator."""

    command: Vector  # what the controller asked for, rad
    surfaces: Vector  # what the servos are given, rad
    damage: Damage
    effectiveness: tuple[float, ...]  # true moment per unit of command on each surface; 1 is healthy
    failed: tuple[bool, ...]  # whether each surface has a fault
    throttle: tuple[float, ...] | None = None  # of each engine, from 0 to 1; None is the auto-throttle
    engine_health: tuple[float, ...] = ()  # the share of each engine's thrust that is left; empty if all


_as_actuation: Callable[[tuple[object, ...]], Actuation] = partial(tuple.__new__, Actuation)
"""From a tuple of all its fields, in half the constructor's time."""


class _Linkage(NamedTuple):
    """All the faults of one surface: deflection = clip(factor * command + offset + moving, +-limit)."""

    factor: float = 1.0
    offset: float = 0.0
    limit: float = math.inf
    moving: tuple[Fault, ...] = ()  # a runaway, or oscillations


class FaultInjector:
    """Applies the faults of surfaces, engines and airframe. Those of the sensors are `Sensors`' business."""

    def __init__(self, faults: Iterable[Fault] = (), airframe: Airframe | None = None) -> None:
        airframe = airframe or default_airframe()
        self.faults = FaultSchedule(faults)
        self._travel = tuple(zip(airframe.command_low, airframe.command_high, strict=True))
        self._engines = len(airframe.thrust_matrix)
        self._surfaces = np.array(airframe.initial_command)
        self._onset_positions: dict[Fault, float] = {}
        self._configure(())

    def step(self, step: int, command: Vector, throttle: tuple[float, ...] | None = None) -> Actuation:
        """The simulator's input for this step's command."""
        if step >= self.faults.next_change:
            self._configure(self.faults.active(step))
        self._surfaces = surfaces = command.copy() if self._faulty else command
        for index, low, high, factor, offset, limit, moving in self._faulty:
            wanted = command.item(index)
            wanted = factor * (low if wanted < low else high if wanted > high else wanted) + offset
            for fault in moving:
                wanted += _movement(fault, step, offset, low, high)
            surfaces[index] = -limit if wanted < -limit else limit if wanted > limit else wanted
        fields = (
            command,
            surfaces,
            self._damage,
            self._effectiveness,
            self._failed,
            throttle,
            self._engine_health,
        )
        return _as_actuation(fields)

    def _configure(self, active: tuple[Fault, ...]) -> None:
        self._onset_positions = {
            fault: self._onset_positions.get(fault, self._surfaces.item(SURFACES.index(fault.surface)))
            for fault in active
            if fault.surface
        }
        levels: dict[str, float] = {f.kind: f.aft_m or f.fraction or 0.0 for f in active}
        self._damage = Damage(*(levels.get(kind, 0.0) for kind in Damage._fields))
        linkages = [self._combine([f for f in active if f.surface == surface]) for surface in SURFACES]
        self._failed = tuple(linkage != _Linkage() for linkage in linkages)
        self._faulty = [
            (i, *self._travel[i], *linkages[i]) for i, failed in enumerate(self._failed) if failed
        ]
        elevator, aileron, rudder = (linkage.factor for linkage in linkages)
        self._effectiveness = (elevator * (1 - self._damage.tail_loss), aileron, rudder)
        health = [1.0] * self._engines
        for fault in active:
            if fault.engine and health:
                lost = 1.0 if fault.fraction is None else fault.fraction
                health[0 if fault.engine == "left" else -1] *= 1 - lost
        self._engine_health = tuple(health) if min(health, default=1) < 1 else ()

    def _combine(self, faults: list[Fault]) -> _Linkage:
        """Factors multiply, offsets add, the tightest limit holds; the latest jam or runaway overrides."""
        factor, offset, limit, moving = _Linkage()
        for fault in reversed(faults):
            position = self._onset_positions[fault]
            if fault.kind == "stuck":
                return _Linkage(0.0, position if fault.angle_deg is None else math.radians(fault.angle_deg))
            if fault.kind == "runaway":
                return _Linkage(0.0, position, moving=(fault,))
            if fault.kind == "oscillation":
                moving += (fault,)
            if fault.kind == "inverted":
                factor = -factor
            if fault.factor is not None:
                factor *= fault.factor
            if fault.angle_deg is not None:
                offset += math.radians(fault.angle_deg)
            if fault.limit_deg is not None:
                limit = min(limit, math.radians(fault.limit_deg))
        return _Linkage(factor, offset, limit, moving)


def _movement(fault: Fault, step: int, start: float, low: float, high: float) -> float:
    """What an oscillation adds at this step, or how far a runaway has come from `start`, in rad."""
    elapsed = (step - step_at(fault.at_s)) * DT
    if fault.rate_dps is None:
        phase = math.tau * (fault.frequency_hz or 0.0) * elapsed
        return math.radians(fault.amplitude_deg or 0.0) * math.sin(phase)
    end = (
        math.copysign(math.inf, fault.rate_dps) if fault.angle_deg is None else math.radians(fault.angle_deg)
    )
    reach = math.radians(abs(fault.rate_dps)) * (elapsed + DT)
    return min(max(min(max(end, low), high) - start, -reach), reach)
