"""A step of the estimator's three axes. Each has three filters on its gyro, for three purposes.

The tracker estimates the effectiveness, the hardware's grid the servo and the delay, and the observer gives
the rate and acceleration to predict from. Each takes the rates' changes from itself, or a false belief would
feed back into the estimates that are to correct it.
"""

from flight_rl.control.aircraft_model import AXIS_RATES, RUDDER
from flight_rl.control.estimation import moments
from flight_rl.control.estimation.belief import TRUSTED, believe, is_excited
from flight_rl.control.estimation.effectiveness import ACCELERATION, RHO, SLOPES, correct, predict
from flight_rl.control.estimation.hardware import (
    choose,
    drive_servos,
    move_ahead,
    observe,
    reconsider_timing,
    weigh,
)
from flight_rl.control.estimation.sampling import follow
from flight_rl.control.interface import ALPHA, BETA, DT, R, Vector
from flight_rl.control.signals import Record, clip
from flight_rl.kernels import kernel

OBSERVED, TRACKED, MEASURED = range(3)
"""Whose changes of the states, moves of the surfaces and washed-out yaw rate a row holds."""

_WEIGHING_INTERVAL = 3  # steps; the axes take turns
_OBSERVER_LAG = 0.03  # s
_OBSERVER_LAG_PER_DELAY = 0.5  # it is the slower, the further its errors would be extrapolated
_TIMING_ERROR = 0.7  # steps, that the grid of lags and delays leaves
_LINEAR_ALPHA = 0.91  # share of the stall angle up to which the model holds


@kernel
def track_axes(model: Record, aircraft: Record, commands: Vector) -> None:
    """Take in the gyros, which are the first of the sensors, and the commands of the step before."""
    gyros, hardware = aircraft["sensors"], aircraft["hardware"]
    trackers, beliefs, played = aircraft["trackers"], aircraft["beliefs"], aircraft["played"]
    changes, moves, step = aircraft["changes"], aircraft["moves"], aircraft["step"]
    for axis in range(3):
        played[axis] = commands[axis] + clip(played[axis] - commands[axis], model["backlash"][axis])
        drive_servos(hardware[axis], played[axis], model["slowest_rate"], step)
        rate = AXIS_RATES[axis]
        changes[OBSERVED, rate] = DT * aircraft["accelerations"][axis]
        changes[TRACKED, rate] = DT * trackers[axis]["state"][ACCELERATION]
        changes[MEASURED, rate] = gyros[rate]["first_difference"] if gyros[rate]["interval"] else 0.0
    for source in range(3):
        changes[source, ALPHA], changes[source, BETA] = changes[OBSERVED, ALPHA], changes[OBSERVED, BETA]
        for axis in range(3):
            moves[source, axis] = beliefs[axis]["effectiveness"] * move_ahead(hardware[axis], step, 0)
        aircraft["damper"][source], aircraft["washed_out"][source] = moments.damper_move(
            model, aircraft["washed_out"][source], changes[source, R]
        )
        moves[source, RUDDER] += aircraft["damper"][source]
    for axis in range(3):
        _track_axis(model, aircraft, axis, commands[axis])


@kernel
def _track_axis(model: Record, aircraft: Record, axis: int, command: float) -> None:
    all_hardware, gyro = aircraft["hardware"], aircraft["sensors"][AXIS_RATES[axis]]
    hardware, tracker, belief = all_hardware[axis], aircraft["trackers"][axis], aircraft["beliefs"][axis]
    state, step, known = aircraft["state"][:], aircraft["step"], aircraft["known"]
    pressure, damping = aircraft["pressure"], aircraft["damping"]
    power, move = pressure * model["control_power"][axis], move_ahead(hardware, step, 0)
    stall = max(state[ALPHA] - _LINEAR_ALPHA * model["stall_alpha"], 0.0)
    excited = is_excited(belief, tracker, command, power, gyro["variance"])

    tracker["increments"][RHO] = power * move
    for source in range(3):
        known[source] = power * aircraft["damper"][source] if axis == RUDDER else 0.0
        terms = moments.increments(
            axis, state, aircraft["changes"][source], aircraft["moves"][source], pressure, damping
        )
        for i in range(len(terms)):
            if source == TRACKED:
                tracker["increments"][SLOPES + i] = terms[i]
            else:
                known[source] += tracker["healthy"][SLOPES + i] * terms[i]

    timing_error = _TIMING_ERROR * power * (move_ahead(hardware, step, 1) - move)
    predict(tracker, known[TRACKED], damping, move, timing_error, stall, excited)
    if gyro["interval"]:
        correct(tracker, gyro, aircraft["spread"])

    observe(hardware, gyro, known[MEASURED], power, step, excited and stall == 0.0)
    if step % _WEIGHING_INTERVAL == axis:
        if hardware["energy"] > 0.0 and not hardware["assumed_ideal"]:
            weigh(
                hardware, (belief["standing"] == TRUSTED) * belief["effectiveness"], _WEIGHING_INTERVAL * DT
            )
        if all_hardware[0]["energy"] + all_hardware[1]["energy"] + all_hardware[2]["energy"] > 0.0:
            choose(all_hardware, axis, model["slowest_rate"])

    travel = model["command_low"][axis], model["command_high"][axis]
    believe(belief, tracker, hardware, command, travel, power, stall > 0.0)
    if belief["standing"] != TRUSTED and belief["tested_for"] == 0.0:
        reconsider_timing(all_hardware, axis)

    rate, lag = AXIS_RATES[axis], _OBSERVER_LAG + _OBSERVER_LAG_PER_DELAY * DT * hardware["delay"]
    acceleration = aircraft["accelerations"][axis] + known[OBSERVED] + belief["effectiveness"] * power * move
    state[rate], aircraft["accelerations"][axis], _ = follow(state[rate], acceleration, gyro, lag)
