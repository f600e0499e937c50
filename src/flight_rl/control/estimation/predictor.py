"""Carries the state over the delay, under the commands that were sent but have not shown yet.

It rolls the incremental model forward from the observers' rates and accelerations. Whatever trims the
aircraft is in those already, so in steady flight the prediction has no bias, however wrong the model.
"""

import math

import numpy as np

from flight_rl.control.aircraft_model import AILERON, AXIS_RATES, ELEVATOR, RUDDER, airspeed_of, flow_rates
from flight_rl.control.estimation import moments
from flight_rl.control.estimation.axes import OBSERVED
from flight_rl.control.estimation.effectiveness import SLOPES
from flight_rl.control.estimation.estimates import ALPHA_RATE, BETA_RATE, CLIMB_RATE, COLUMNS
from flight_rl.control.estimation.hardware import move_ahead
from flight_rl.control.interface import ALPHA, ALTITUDE, BETA, DT, PITCH, ROLL, P, Q, R, Vector
from flight_rl.control.signals import LARGEST_TANGENT, Record, clip
from flight_rl.kernels import kernel

_CARRIED = (
    (Q, ELEVATOR), (ALPHA, ELEVATOR), (PITCH, ELEVATOR), (ALTITUDE, ELEVATOR), (CLIMB_RATE, ELEVATOR),
    (ALPHA_RATE, ELEVATOR), (P, AILERON), (ROLL, AILERON), (R, RUDDER), (BETA, RUDDER), (BETA_RATE, RUDDER),
)  # fmt: skip
"""Each column is carried over the delay of the surface that steers it."""

PREDICTION = np.dtype(
    [("state", "f8", COLUMNS), ("changes", "f8", COLUMNS), ("accelerations", "f8", 3), ("moves", "f8", 3)]
)


@kernel
def carry_forward(model: Record, aircraft: Record, estimate: Vector) -> None:
    """Advance `estimate`, which holds the state at the time of the gyros' readings, in place."""
    hardware, trackers, beliefs = aircraft["hardware"], aircraft["trackers"], aircraft["beliefs"]
    horizon = math.ceil(max(hardware[0]["delay"], hardware[1]["delay"], hardware[2]["delay"]))
    if horizon == 0:
        return
    ongoing = aircraft["prediction"]
    state, changes = ongoing["state"][:], ongoing["changes"][:]
    accelerations, moves = ongoing["accelerations"], ongoing["moves"][:]
    for column in range(COLUMNS):
        state[column], changes[column] = estimate[column], 0.0
    for axis in range(3):
        accelerations[axis] = aircraft["accelerations"][axis]
        changes[AXIS_RATES[axis]] = DT * accelerations[axis]
    pressure, damping, washed_out = (
        aircraft["pressure"],
        aircraft["damping"],
        aircraft["washed_out"][OBSERVED],
    )
    sine, cosine = math.sin(state[ROLL]), math.cos(state[ROLL])
    tangent, airspeed = clip(math.tan(state[PITCH]), LARGEST_TANGENT), airspeed_of(model, state)
    alpha_rate, beta_rate = flow_rates(model, state, pressure, damping, sine, cosine)
    alpha_drift, beta_drift = state[ALPHA_RATE] - alpha_rate, state[BETA_RATE] - beta_rate
    changes[ALPHA], changes[BETA] = DT * state[ALPHA_RATE], DT * state[BETA_RATE]

    for ahead in range(1, horizon + 1):
        for axis in range(3):
            moves[axis] = beliefs[axis]["effectiveness"] * move_ahead(hardware[axis], aircraft["step"], ahead)
        damper, washed_out = moments.damper_move(model, washed_out, changes[R])
        moves[RUDDER] += damper
        for axis in range(3):
            accelerations[axis] += pressure * model["control_power"][axis] * moves[axis]
            terms = moments.increments(axis, state, changes, moves, pressure, damping)
            for i in range(len(terms)):
                accelerations[axis] += trackers[axis]["healthy"][SLOPES + i] * terms[i]
        for axis in range(3):
            changes[AXIS_RATES[axis]] = DT * accelerations[axis]
        p, q, r = state[P] + changes[P] / 2, state[Q] + changes[Q] / 2, state[R] + changes[R] / 2
        changes[ROLL] = DT * (p + tangent * (q * sine + r * cosine))
        changes[PITCH] = DT * (q * cosine - r * sine)
        alpha_rate, beta_rate = flow_rates(model, state, pressure, damping, sine, cosine)
        changes[ALPHA_RATE] = alpha_rate + alpha_drift - state[ALPHA_RATE]
        changes[BETA_RATE] = beta_rate + beta_drift - state[BETA_RATE]
        changes[ALPHA], changes[BETA] = DT * (alpha_rate + alpha_drift), DT * (beta_rate + beta_drift)
        banking = (state[ALPHA] * sine - state[BETA] * cosine) * changes[ROLL]
        changes[CLIMB_RATE] = airspeed * (
            changes[PITCH] - cosine * changes[ALPHA] - sine * changes[BETA] + banking
        )
        changes[ALTITUDE] = DT * (state[CLIMB_RATE] + changes[CLIMB_RATE] / 2)
        sine, cosine = sine + cosine * changes[ROLL], cosine - sine * changes[ROLL]
        for column, axis in _CARRIED:
            state[column] += changes[column]
            estimate[column] += min(max(hardware[axis]["delay"] + 1 - ahead, 0.0), 1.0) * changes[column]
