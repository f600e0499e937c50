"""The laws of incremental nonlinear dynamic inversion (INDI), as kernels.

With G the surfaces' effectiveness, nu the wanted angular acceleration and H a low-pass filter,

    u = H u_0 + G^-1 (nu - H s omega).

The deflections u_0 are not measured. They come from a model of the servos, delayed as the gyros are, so that
both terms under H describe the same instant. The law acts on the error from a reference model, whose own
motion is fed forward. Axes are in the order roll, pitch, yaw; the third angle is minus the sideslip.
"""

import math

import numpy as np

from flight_rl.airframe import Airframe
from flight_rl.control.interface import (
    AIRSPEED,
    ALPHA,
    ALTITUDE,
    BETA,
    DT,
    GRAVITY,
    PITCH,
    ROLL,
    Vector,
)
from flight_rl.control.signals import Record, clip
from flight_rl.kernels import kernel

GAINS = np.dtype(
    [
        ("model_bandwidth", "f8", 3),  # rad/s, of the reference model
        ("model_lead", "f8", 3),  # share of the reference's rate that the model is given
        ("angle_gain", "f8", 3),  # 1/s
        ("rate_gain", "f8", 3),  # 1/s
        ("filter_bandwidth", "f8", 3),  # rad/s, of H
        ("effectiveness_margin", "f8", 3),  # G is taken as so many times the airframe's
        ("servo_lag", "f8"),  # s
        ("loop_delay", "f8"),  # s, of servos and gyros together
        ("sideslip_integral_gain", "f8"),  # 1/s2
        ("altitude_gain", "f8"),  # 1/s
        ("altitude_lead", "f8"),  # s, the age of the altitude reading
        ("climb_bandwidth", "f8"),  # rad/s, at which the altitude corrects the climb rate from air data
        ("path_gain", "f8"),  # rad of pitch for a rad of flight path
        ("path_bandwidth", "f8"),  # rad/s, of the altitude loop's H
    ]
)

_HISTORY = 64  # steps, which bounds the loop delay
_FILTER_DAMPING = 0.8
_MODEL_RATES = np.radians([40.0, 10.0, 10.0])  # rad/s, the most that the reference model moves
_MODEL_ACCELERATIONS = np.radians([90.0, 40.0, 30.0])  # rad/s2
_FASTEST_REFERENCE = math.radians(120.0)  # rad/s; a faster change is a step, and has no rate to feed forward
_FASTEST_CLIMB_REFERENCE = 50.0  # m/s, likewise
_LARGEST_ERROR = math.radians(20.0)
_LARGEST_SIDESLIP_INTEGRAL = math.radians(3.0)  # rad/s
_STEEPEST_PATH = 0.2  # rad
_PATH_ACCELERATION = 0.5 * GRAVITY  # m/s2, the most that the wanted path curves
_LEAST_COSINE = 0.3  # of the bank
_LEAST_SPEED_RATIO = 0.4  # of the cruise speed
_DENSITY_HEIGHT = 9600.0  # m

_ANGLE, _ANGLE_RATE, _BODY_RATE, _MOMENT = range(4)  # the signals that pass through the hardware's model

ATTITUDE_LAW = np.dtype(
    [
        ("gains", GAINS),
        ("cruise", "f8", 2),  # airspeed, altitude
        ("effectiveness", "f8", (3, 3)),  # G at cruise, rad/s2 per rad
        ("inverse", "f8", (3, 3)),
        ("damping", "f8", (3, 3)),  # angular acceleration per body rate at cruise, 1/s
        ("stiffness", "f8", 3),  # angular acceleration per sideslip at cruise, 1/s2
        ("damper", "f8", 2),  # gain and washout, s
        ("low", "f8", 3),
        ("high", "f8", 3),
        ("servo_rates", "f8", 3),
        ("step", "i8"),
        ("reference", "f8", 3),
        ("model", "f8", (4, 3)),
        ("lagged", "f8", (4, 3)),
        ("history", "f8", (_HISTORY, 4, 3)),
        ("delayed", "f8", (4, 3)),
        ("filtered_moment", "f8", (3, 2)),  # value and rate
        ("filtered_rate", "f8", (3, 2)),
        ("damper_trail", "f8"),
        ("sideslip_integral", "f8"),
        ("forward", "f8", 3),  # the moment fed forward
        ("command", "f8", 3),
    ]
)

ALTITUDE_LAW = np.dtype(
    [
        ("gains", GAINS),
        ("cruise", "f8", 2),
        ("alpha_per_load", "f8"),  # rad/g at cruise
        ("step", "i8"),
        ("reference", "f8"),
        ("altitude", "f8"),
        ("climb_bias", "f8"),
        ("wanted_path", "f8"),
        ("filtered_incidence", "f8"),
    ]
)


def new_attitude_laws(airframe: Airframe, gains: Record) -> Record:
    """An attitude law before its first step, for each element of `gains`."""
    laws = np.zeros(len(gains), ATTITUDE_LAW)
    derivatives, effectiveness = np.array(airframe.state_matrix)[:3], np.array(airframe.input_matrix)[:3]
    laws["gains"], laws["cruise"] = gains, (airframe.airspeed, airframe.altitude)
    laws["effectiveness"], laws["inverse"] = effectiveness, np.linalg.pinv(effectiveness)
    laws["damping"], laws["stiffness"] = derivatives[:, :3], derivatives[:, BETA]
    laws["damper"] = airframe.yaw_damper_gain, airframe.yaw_damper_washout
    laws["low"], laws["high"] = airframe.command_low, airframe.command_high
    laws["servo_rates"], laws["command"] = airframe.servo_rates, airframe.trim_command
    laws["model"][:, _MOMENT] = laws["filtered_moment"][:, :, 0] = effectiveness @ airframe.trim_command
    return laws


def new_altitude_laws(airframe: Airframe, gains: Record) -> Record:
    """An altitude law before its first step, for each element of `gains`."""
    laws = np.zeros(len(gains), ALTITUDE_LAW)
    laws["gains"], laws["cruise"] = gains, (airframe.airspeed, airframe.altitude)
    laws["alpha_per_load"] = -GRAVITY / (airframe.airspeed * airframe.state_matrix[ALPHA][ALPHA])
    return laws


@kernel
def _condition(law: Record, reading: Vector) -> tuple[float, float]:
    """The airspeed, and the dynamic pressure over that at cruise."""
    airspeed = max(reading[AIRSPEED], _LEAST_SPEED_RATIO * law.cruise[0])
    density = math.exp(clip((law.cruise[1] - reading[ALTITUDE]) / _DENSITY_HEIGHT, 2.0))
    return airspeed, density * (airspeed / law.cruise[0]) ** 2


@kernel
def _low_pass(state: Vector, value: float, bandwidth: float) -> None:
    """H = w^2 / (s^2 + 2 zeta w s + w^2), by the implicit Euler rule. `state` is the output and its rate."""
    w = bandwidth * DT
    state[1] = (state[1] + bandwidth * w * (value - state[0])) / (1.0 + 2.0 * _FILTER_DAMPING * w + w * w)
    state[0] += state[1] * DT


@kernel
def _body_rates(
    rates: tuple[float, float, float], roll: float, pitch: float, alpha: float, airspeed: float
) -> tuple[float, float, float]:
    """The kinematics inverted: p, q and r that give these rates of the three angles."""
    sine, cosine = math.sin(roll), max(math.cos(roll), _LEAST_COSINE)
    r = rates[0] * math.sin(alpha) + GRAVITY / airspeed * sine * math.cos(pitch) + rates[2]
    q = (rates[1] + r * sine) / cosine
    return rates[0] - clip(math.tan(pitch), 2.0) * (q * sine + r * cosine), q, r


@kernel
def _advance_model(
    law: Record, reference: tuple[float, float, float], alpha: float, airspeed: float, pressure: float
) -> None:
    """Move the reference model, and find the moment that the airframe needs to follow it."""
    angles, rates, body = law.model[_ANGLE], law.model[_ANGLE_RATE], law.model[_BODY_RATE]
    for axis in range(3):
        bandwidth, error = law.gains.model_bandwidth[axis], reference[axis] - angles[axis]
        rate = (reference[axis] - law.reference[axis]) / DT
        lead = law.gains.model_lead[axis] * rate if abs(rate) < _FASTEST_REFERENCE else 0.0
        closing = clip(0.5 * bandwidth * error, math.sqrt(_MODEL_ACCELERATIONS[axis] * abs(error)))
        wanted = clip(lead + closing, _MODEL_RATES[axis])
        rates[axis] += (
            clip(min(2.0 * bandwidth, 1.0 / DT) * (wanted - rates[axis]), _MODEL_ACCELERATIONS[axis]) * DT
        )
        angles[axis] += rates[axis] * DT
        law.reference[axis] = reference[axis]

    wanted_body = _body_rates((rates[0], rates[1], rates[2]), angles[0], angles[1], alpha, airspeed)
    law.damper_trail += DT / law.damper[1] * (wanted_body[2] - law.damper_trail)
    damper = law.damper[0] * (wanted_body[2] - law.damper_trail)
    for axis in range(3):
        moment = (wanted_body[axis] - body[axis]) / (DT * pressure) if law.step else 0.0
        for other in range(3):
            moment -= law.damping[axis, other] * wanted_body[other] * law.cruise[0] / airspeed
        law.forward[axis] = moment + law.stiffness[axis] * angles[2] - law.effectiveness[axis, 2] * damper
        body[axis] = wanted_body[axis]


@kernel
def _synchronise(law: Record) -> None:
    """Pass the model's signals through the servos' lag and the loop's delay, as the readings have come."""
    age = min(law.gains.loop_delay / DT, _HISTORY - 2.0)
    newest, newer, older = (
        law.step % _HISTORY,
        (law.step - int(age)) % _HISTORY,
        (law.step - int(age) - 1) % _HISTORY,
    )
    share = DT / (law.gains.servo_lag + DT)
    for signal in range(4):
        for axis in range(3):
            if law.step == 0:
                law.lagged[signal, axis] = law.history[:, signal, axis] = law.model[signal, axis]
            law.lagged[signal, axis] += share * (law.model[signal, axis] - law.lagged[signal, axis])
            law.history[newest, signal, axis] = law.lagged[signal, axis]
            near, far = law.history[newer, signal, axis], law.history[older, signal, axis]
            law.delayed[signal, axis] = near + age % 1.0 * (far - near)


@kernel
def attitude_law(
    laws: Record, index: int, reading: Vector, roll: float, pitch: float, sideslip: float
) -> None:
    """One step of `laws[index]`, which leaves the deflections in its `command`."""
    law = laws[index]
    gains, delayed, moment = law.gains, law.delayed, law.model[_MOMENT]
    airspeed, pressure = _condition(law, reading)
    angles = (reading[ROLL], reading[PITCH], -reading[BETA])
    if law.step == 0:
        law.model[_ANGLE, 0], law.model[_ANGLE, 1], law.model[_ANGLE, 2] = angles
    _advance_model(law, (roll, pitch, -sideslip), reading[ALPHA], airspeed, pressure)
    _synchronise(law)

    def wanted_rate(axis: int) -> float:
        error = clip(delayed[_ANGLE, axis] - angles[axis], _LARGEST_ERROR)
        rate: float = delayed[_ANGLE_RATE, axis] + gains.angle_gain[axis] * error
        return rate

    law.sideslip_integral += gains.sideslip_integral_gain * (delayed[_ANGLE, 2] - angles[2]) * DT
    law.sideslip_integral = clip(law.sideslip_integral, _LARGEST_SIDESLIP_INTEGRAL)
    rates = (wanted_rate(0), wanted_rate(1), wanted_rate(2) + law.sideslip_integral)
    wanted = _body_rates(rates, angles[0], angles[1], reading[ALPHA], airspeed)
    for axis in range(3):
        departure = reading[axis] - delayed[_BODY_RATE, axis]
        _low_pass(law.filtered_moment[axis], delayed[_MOMENT, axis], gains.filter_bandwidth[axis])
        _low_pass(law.filtered_rate[axis], departure, gains.filter_bandwidth[axis])
        increment = gains.rate_gain[axis] * (wanted[axis] - reading[axis]) - law.filtered_rate[axis, 1]
        moment[axis] = law.filtered_moment[axis, 0] + increment / (
            gains.effectiveness_margin[axis] * pressure
        )

    for surface in range(3):
        deflection = 0.0
        for axis in range(3):
            deflection += law.inverse[surface, axis] * (moment[axis] + law.forward[axis])
        deflection = min(max(deflection, law.low[surface]), law.high[surface])
        law.command[surface] += clip(deflection - law.command[surface], law.servo_rates[surface] * DT)
    for axis in range(3):  # The next increment starts from what the limits let through, so nothing winds up.
        moment[axis] = -law.forward[axis]
        for surface in range(3):
            moment[axis] += law.effectiveness[axis, surface] * law.command[surface]
    law.step += 1


@kernel
def altitude_law(laws: Record, index: int, reading: Vector, altitude: float, roll: float) -> float:
    """One step of `laws[index]`, which gives the pitch H (theta - gamma) + gamma_w + k (gamma_w - gamma).

    gamma_w is the wanted flight path. The incidence that the bank needs is fed forward, outside H.
    """
    law = laws[index]
    gains = law.gains
    airspeed, pressure = _condition(law, reading)
    alpha, beta, bank, pitch = reading[ALPHA], reading[BETA], reading[ROLL], reading[PITCH]
    climb = airspeed * (
        math.cos(alpha) * math.cos(beta) * math.sin(pitch)
        - math.cos(pitch)
        * (math.sin(beta) * math.sin(bank) + math.sin(alpha) * math.cos(beta) * math.cos(bank))
    )
    if law.step == 0:
        law.reference, law.altitude, law.filtered_incidence = altitude, reading[ALTITUDE], alpha
    law.step += 1

    law.altitude += (climb + law.climb_bias) * DT
    innovation = reading[ALTITUDE] + gains.altitude_lead * (climb + law.climb_bias) - law.altitude
    law.altitude += 2.0 * gains.climb_bandwidth * innovation * DT
    law.climb_bias += gains.climb_bandwidth**2 * innovation * DT
    path = math.asin(clip((climb + law.climb_bias) / airspeed, 1.0))

    rate = (altitude - law.reference) / DT
    law.reference = altitude
    wanted_climb = gains.altitude_gain * (altitude - law.altitude)
    wanted_climb += rate if abs(rate) < _FASTEST_CLIMB_REFERENCE else 0.0
    change = clip(wanted_climb / airspeed, _STEEPEST_PATH) - law.wanted_path
    law.wanted_path += clip(change, _PATH_ACCELERATION / airspeed * DT)

    cosine = max(math.cos(roll), _LEAST_COSINE)
    turning = (law.alpha_per_load / pressure - law.filtered_incidence) * (1.0 - cosine)
    law.filtered_incidence += gains.path_bandwidth * DT * (pitch - path - turning - law.filtered_incidence)
    wanted: float = (
        law.filtered_incidence + turning + law.wanted_path + gains.path_gain * (law.wanted_path - path)
    )
    return wanted
