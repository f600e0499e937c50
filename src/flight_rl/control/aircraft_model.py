"""An `Airframe` as kernels take it, and its derivatives carried from the cruise condition to any other."""

import math
from functools import cache

import numpy as np

from flight_rl.airframe import Airframe
from flight_rl.control.interface import AIRSPEED, ALPHA, ALTITUDE, BETA, GRAVITY, PITCH, ROLL, P, Q, R, Vector
from flight_rl.control.signals import Record, clip, pack
from flight_rl.kernels import kernel

ELEVATOR, AILERON, RUDDER = range(3)
AXIS_RATES = np.array([Q, P, R])
"""The body rate that each surface drives."""

AT_STOP = 0.98
"""The share of a surface's travel from which it counts as at its stop."""

_DENSITY_HEIGHT = 9600.0  # m, over which the air's density falls by a factor e
_LARGEST_HEIGHT_DIFFERENCE = 2e4  # m
_LEAST_ACCELERATION = 0.1  # m/s^2
_AIRSPEED_RANGE = (1 / 3, 10 / 3)  # in cruise airspeeds; what is safe to divide by
_PRESSURE_RANGE = (0.3, 6.0)  # in cruise pressures


@cache
def aircraft_model(airframe: Airframe) -> Record:
    """One record with the airframe's numbers, and each surface's `control_power` on its own axis in 1/s^2."""
    fields = {
        name: np.array(value, float) for name, value in airframe if name not in ("name", "thrust_matrix")
    }
    return pack(
        **fields,
        control_power=fields["input_matrix"][AXIS_RATES, range(3)],
        slowest_rate=np.array(min(airframe.servo_rates)),
    )


def acceleration_per_throttle(airframe: Airframe) -> float:
    """Of all engines together, in m/s^2; safe to divide by."""
    return max(sum(engine[AIRSPEED] for engine in airframe.thrust_matrix), _LEAST_ACCELERATION)


@kernel
def airspeed_of(model: Record, state: Vector) -> float:
    """The airspeed, kept where it is safe to divide by."""
    cruise: float = model["airspeed"]
    airspeed: float = state[AIRSPEED]
    return min(max(airspeed, _AIRSPEED_RANGE[0] * cruise), _AIRSPEED_RANGE[1] * cruise)


@kernel
def scales(model: Record, state: Vector) -> tuple[float, float]:
    """How the derivatives by angles and by rates compare with those at cruise: as rho V^2 and as rho V."""
    density = math.exp(
        clip(model["altitude"] - state[ALTITUDE], _LARGEST_HEIGHT_DIFFERENCE) / _DENSITY_HEIGHT
    )
    speed = airspeed_of(model, state) / model["airspeed"]
    pressure = min(max(density * speed**2, _PRESSURE_RANGE[0]), _PRESSURE_RANGE[1])
    return pressure, pressure / speed


@kernel
def lift_slope(model: Record, pressure: float) -> float:
    """Load factor per rad of alpha."""
    slope: float = -model["state_matrix"][ALPHA, ALPHA] * model["airspeed"] / GRAVITY * pressure
    return slope


@kernel
def load_factor(model: Record, pressure: float, alpha: float) -> float:
    """Of a clean wing whose lift is linear up to the stall."""
    extra: float = lift_slope(model, pressure) * (min(alpha, model["stall_alpha"]) - model["trim_alpha"])
    return pressure + extra


@kernel
def flow_rates(
    model: Record, state: Vector, pressure: float, damping: float, sine: float, cosine: float
) -> tuple[float, float]:
    """The rates of alpha and beta in still air, for this sine and cosine of the bank."""
    alpha, beta, derivatives = state[ALPHA], state[BETA], model["state_matrix"]
    gravity, level = GRAVITY / airspeed_of(model, state), max(1.0 - state[PITCH] ** 2 / 2, 0.0)
    weight = cosine * level + alpha * state[PITCH]
    return (
        derivatives[ALPHA, Q] * state[Q]
        - beta * state[P]
        + gravity * (weight - load_factor(model, pressure, alpha)),
        alpha * state[P]
        + derivatives[BETA, R] * state[R]
        + damping * derivatives[BETA, BETA] * beta
        + gravity * sine * level,
    )


@kernel
def climb_through_air(model: Record, state: Vector) -> float:
    """The rate of climb in still air, in m/s."""
    alpha, beta, roll, pitch = state[ALPHA], state[BETA], state[ROLL], state[PITCH]
    forward = math.cos(alpha) * math.cos(beta)
    down = math.sin(beta) * math.sin(roll) + math.sin(alpha) * math.cos(beta) * math.cos(roll)
    return airspeed_of(model, state) * (forward * math.sin(pitch) - down * math.cos(pitch))
