"""Training episodes of 20 s: where each starts, what it tracks, and what it meets."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from citation_sim import Servos
from flight_rl.airframe import Airframe
from flight_rl.control.aircraft_model import acceleration_per_throttle
from flight_rl.control.interface import (
    AIRSPEED,
    ALPHA,
    ALTITUDE,
    BETA,
    DT,
    GRAVITY,
    PITCH,
    ROLL,
    STATES,
    P,
    Q,
    R,
    Vector,
)
from flight_rl.flight.references import ease, ramp
from flight_rl.flight.scenario import Scenario
from flight_rl.flight.sensor_suite import Hardware
from flight_rl.plants.interface import Damage

EPISODE_STEPS = 2000

# What the varied tasks draw.
_ALTITUDES, _AIRSPEEDS = (0.5, 2.75), (0.91, 1.64)  # in the cruise condition's
_CLIMBS, _STEEPEST_CLIMB = (0.16, 0.64), 0.15  # in the best climb rate; rad
_JUMP_CHANCE, _JUMP = 0.1, 3.2  # s at the best climb rate
_FAULT_CHANCE = 0.25  # of each kind of damage, and of each slow surface
_LARGEST_DAMAGE = Damage(cg_shift=0.28, tail_loss=0.7, icing=0.5)
_LARGEST_SLOWNESS = (1.8, 2.0, 0.0)  # as the wiring's
_EFFECTIVENESS = (0.9, 1.2)  # what an allocator that is a little off leaves
_TURBULENCE_CHANCE, _TURBULENCE = 0.1, (0.3, 3.0)  # m/s
_LONGEST_LAG, _LONGEST_SERVO_DELAY = 0.11, 0.1  # s
_REAL_HARDWARE_CHANCE, _NOISE_CHANCE = 0.5, 0.4
_NOISE = Scenario(sensor_noise=True).hardware.noise
_SENSOR_GROUPS = (  # with the range of their delay in s, and their rates in Hz
    ([P, Q, R], (0.03, 0.13), (25, 50, 100)),
    ([ROLL, PITCH], (0.03, 0.13), (25, 50, 100)),
    ([ALPHA, BETA], (0.03, 0.16), (50, 100)),
    ([AIRSPEED, ALTITUDE], (0.1, 0.4), (10, 12.5, 25)),
)

_TIME = np.arange(EPISODE_STEPS + 1, dtype=np.float64) * DT
_ZERO = np.zeros_like(_TIME)
_PAPER_PITCH = (
    np.sin(np.pi * np.minimum(_TIME, 1) / 2) - ease(_TIME, 5, 1) - ease(_TIME, 10, 1) + ease(_TIME, 15, 1)
)
_PAPER_ROLL = ease(_TIME, 2, 1) - ease(_TIME, 7, 1) - ease(_TIME, 12, 1) + ease(_TIME, 17, 1)


class Episode(NamedTuple):
    """One episode's conditions."""

    references: Vector  # a row a step, with a wiring's `REFERENCE_*` columns
    altitude: float
    airspeed: float
    servos: Servos | None = None
    effectiveness: tuple[float, ...] = (1.0, 1.0, 1.0)
    slowness: tuple[float, ...] = (0.0, 0.0, 0.0)
    damage: Damage = Damage()
    turbulence: float = 0.0
    hardware: Hardware | None = None  # the sensors'; None is exact


Task = Callable[[np.random.Generator, bool, Airframe], Episode]
"""Draws an episode. The flag asks for the paper's fixed evaluation episode, where a task has one."""


def paper_attitude(rng: np.random.Generator, evaluation: bool, airframe: Airframe) -> Episode:
    """Doublets of 10 or 20 deg in pitch and 20 or 40 deg in roll, either way; 20 and 40 for evaluation."""
    pitch, roll = np.radians((20, 40) if evaluation else rng.choice([-20, -10, 10, 20], 2) * (1, 2))
    return Episode(
        np.column_stack((_ZERO + airframe.altitude, roll * _PAPER_ROLL, _ZERO, pitch * _PAPER_PITCH)),
        airframe.altitude,
        airframe.airspeed,
    )


def paper_altitude(rng: np.random.Generator, evaluation: bool, airframe: Airframe) -> Episode:
    """The attitude task's roll during a climb of 50, 0 or -50 m in 10 s; 50 for evaluation."""
    episode = paper_attitude(rng, evaluation, airframe)
    episode.references[:, 0] += (50.0 if evaluation else rng.choice([50.0, 0.0, -50.0])) * ramp(_TIME, 0, 10)
    return episode


def varied_attitude(rng: np.random.Generator, evaluation: bool, airframe: Airframe) -> Episode:
    """Random moves in pitch, roll and sometimes sideslip; a few episodes are in rough air."""
    pitch = _moves(rng, math.radians(rng.uniform(1, 6)), pause=3.0, shortest=0.05, longest=2.0) + 0.02
    sideslip = _moves(rng, math.radians(7), pause=6.0, shortest=2.0, longest=5.0) * (rng.random() < 0.25)
    episode = _varied(rng, airframe, _ZERO, sideslip, pitch)
    return episode._replace(turbulence=rng.uniform(*_TURBULENCE) * (rng.random() < _TURBULENCE_CHANCE))


def varied_altitude(rng: np.random.Generator, evaluation: bool, airframe: Airframe) -> Episode:
    """Random turns during climbs and descents whose rate changes at once or gradually."""
    longest = rng.choice([0.02, 0.02, 4.0])
    spare = (1.0 - airframe.trim_throttle) * acceleration_per_throttle(airframe)
    best_climb = airframe.airspeed * min(spare / GRAVITY, _STEEPEST_CLIMB)
    climb = (
        _moves(rng, best_climb * rng.uniform(*_CLIMBS), pause=9.0, shortest=0.01, longest=longest).cumsum()
        * DT
    )
    jump = rng.normal(0, _JUMP * best_climb) * (rng.random() < _JUMP_CHANCE)
    return _varied(rng, airframe, climb + jump, _ZERO, _ZERO)


def _varied(
    rng: np.random.Generator, airframe: Airframe, climb: Vector, sideslip: Vector, pitch: Vector
) -> Episode:
    """Adds random turns, and an aircraft anywhere in the envelope, at times damaged or slow to answer."""
    altitude = airframe.altitude * rng.uniform(*_ALTITUDES)
    airspeed = airframe.airspeed * math.exp(rng.uniform(*np.log(_AIRSPEEDS)))
    roll = _moves(rng, math.radians(rng.uniform(15, 50)), pause=5.0, shortest=1.5, longest=3.0)
    damage = Damage(*(rng.uniform(0, _LARGEST_DAMAGE) * (rng.random(3) < _FAULT_CHANCE)))
    slowness = rng.uniform(0, _LARGEST_SLOWNESS) * (rng.random(3) < _FAULT_CHANCE)
    is_real = rng.random() < _REAL_HARDWARE_CHANCE
    return Episode(
        np.column_stack((altitude + climb, roll, sideslip, pitch)),
        altitude,
        airspeed,
        Servos(lag=rng.uniform(0.0, _LONGEST_LAG), delay=rng.uniform(0.0, _LONGEST_SERVO_DELAY) * is_real),
        tuple(rng.uniform(*_EFFECTIVENESS, 3) / (1 - damage.tail_loss, 1, 1)),
        tuple(slowness),
        damage,
        hardware=_real_sensors(rng) if is_real else None,
    )


def _real_sensors(rng: np.random.Generator) -> Hardware:
    """Each group of sensors is late and slow in its own way, and all are noisy or none."""
    delay, rate = np.zeros(len(STATES)), np.full(len(STATES), 1 / DT)
    for sensors, delays, rates in _SENSOR_GROUPS:
        delay[sensors], rate[sensors] = rng.uniform(*delays), rng.choice(rates)
    return Hardware(delay, rate, noise=_NOISE * (rng.random() < _NOISE_CHANCE))


def _moves(rng: np.random.Generator, largest: float, pause: float, shortest: float, longest: float) -> Vector:
    """A signal that eases from zero to random levels, often zero again, with random pauses between."""
    signal, level, start = _ZERO.copy(), 0.0, rng.uniform(0, pause)
    while start < _TIME[-1]:
        target = 0.0 if level and rng.random() < 0.5 else rng.uniform(-largest, largest)
        width = rng.uniform(shortest, longest)
        signal += (target - level) * ease(_TIME, start, width)
        level, start = target, start + width + rng.uniform(0.2 * pause, pause)
    return signal


ATTITUDE_TASKS: dict[str, Task] = {"paper": paper_attitude, "tuned": varied_attitude}
ALTITUDE_TASKS: dict[str, Task] = {"paper": paper_altitude, "tuned": varied_altitude}
