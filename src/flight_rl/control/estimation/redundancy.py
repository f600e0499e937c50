"""The relations between the twelve readings, and by how much the readings miss them.

None uses a command or a surface's effectiveness:

    attitude    the gyros turn as the angles do;
    triangle    velocity over the ground = velocity through the air + wind;
    force       the path over the ground bends by gravity, and by the lift and side force of the air data.

Wind upsets only the triangle, and icing or a stall only the force. A lying air-data sensor upsets both.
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
    EAST,
    GRAVITY,
    HEADING,
    NORTH,
    PITCH,
    ROLL,
    STATES,
    P,
    Q,
    R,
    Triple,
    Vector,
)
from flight_rl.control.signals import Record, clip
from flight_rl.kernels import kernel

ALONG, RIGHT, BELOW = range(3)  # the axes of the path through the air; the last two turn with the wings
TRIANGLE_LAG = 0.25  # s
FORCE_LAG = 0.7  # s, twice, after the triangle's lag twice

_SETTLING_STEPS = 40  # of the ground velocity's filter
_STALLED_PATH = 0.6  # of the stall's alpha, that the triangle must show before a stalled vane is believed
_STALL_AFTERMATH = 1.0  # s for which the force's model is not trusted
_WIND_MEMORY = 300.0  # s
_FIRST_WIND_STEPS = 440  # of a fix, for which the wind is learned whatever the force says
_LEAST_COSINE = 0.1  # of the pitch
_LEAST_SPEED_RATIO = 0.2  # of the cruise speed
_DENSITY_HEIGHT = 9600.0  # m
_LEAST_SIDE_LOAD = 0.05  # g/rad
_LOAD_RANGE = 8.0  # g, beyond which the linear lift is not followed

RELATIONS = np.dtype(
    [
        ("cruise", "f8", 3),  # airspeed, altitude, alpha
        ("stall_alpha", "f8"),
        ("unstalled", "f8"),  # s since the aircraft was
        ("alpha_per_load", "f8"),  # rad/g at cruise
        ("side_load_per_beta", "f8"),  # g/rad at cruise, in a steady sideslip; of either sign
        ("side_load_spread", "f8"),  # g/rad, between that and a passing sideslip's
        ("beta_damping", "f8"),  # g/rad, positive: what the estimate of beta takes for the slope
        ("airspeed", "f8"),  # safe to divide by
        ("pressure", "f8"),  # dynamic pressure over that at cruise
        ("load", "f8"),  # g, the lift that the air data imply
        ("sines", "f8", len(STATES)),  # of the angles among the readings
        ("cosines", "f8", len(STATES)),
        ("axes", "f8", (3, 3)),  # ALONG, RIGHT and BELOW, each as north, east, down
        ("measured", "f8", len(STATES)),  # how fast each angle and position reading moves
        ("implied", "f8", len(STATES)),  # how fast each should, by the other readings; for a gyro, its value
        ("fixed_steps", "i8"),  # for which north and east have been moving
        ("wind", "f8", 3),  # m/s, the mean so far
        ("wind_sums", "f8", (3, 3)),  # for each axis: the pending sum, its time, and the time in the mean
        ("first_sink", "f8"),  # m/s, the vertical wind of the first seconds
        ("ground_velocity", "f8", 3),  # filtered
        ("apparent_wind", "f8", 3),  # filtered: ground velocity less air velocity
        ("unexplained", "f8", (2, 3)),  # g, the stages of the earth-axis filter on the force's residual
        ("force", "f8", (2, 3)),  # g, the stages of the path-axis filter on it
    ]
)


def start_relations(relations: Record, airframe: Airframe) -> None:
    """Take the slopes of lift and side force at which the surfaces, whatever they do, balance the moments."""
    states, inputs = np.array(airframe.state_matrix), np.array(airframe.input_matrix)
    balanced = states - inputs @ np.linalg.pinv(inputs[:3]) @ states[:3]
    relations["cruise"] = airframe.airspeed, airframe.altitude, airframe.trim_alpha
    relations["stall_alpha"], relations["unstalled"] = airframe.stall_alpha, math.inf
    relations["alpha_per_load"] = -GRAVITY / (airframe.airspeed * balanced[ALPHA, ALPHA])
    steady, passing = airframe.airspeed / GRAVITY * np.array([balanced[BETA, BETA], states[BETA, BETA]])
    relations["side_load_per_beta"], relations["side_load_spread"] = steady, abs(steady - passing)
    relations["beta_damping"] = max(-steady, -0.5 * passing, _LEAST_SIDE_LOAD)


@kernel
def dot(a: Vector, b: Vector) -> float:
    """The scalar product of two vectors of three."""
    return float(a[0] * b[0] + a[1] * b[1] + a[2] * b[2])


@kernel
def is_navigating(relations: Record) -> bool:
    """Whether the ground velocity is known, without which the triangle and the force say nothing."""
    return bool(relations.fixed_steps > _SETTLING_STEPS)


@kernel
def angle_rates(relations: Record, p: float, q: float, r: float) -> Triple:
    """The rates of roll, pitch and heading that these body rates give."""
    sines, cosines = relations.sines, relations.cosines
    heading = (q * sines[ROLL] + r * cosines[ROLL]) / max(cosines[PITCH], _LEAST_COSINE)
    return p + heading * sines[PITCH], q * cosines[ROLL] - r * sines[ROLL], heading


@kernel
def body_rates(relations: Record) -> Triple:
    """p, q and r from the motion of the angles."""
    sines, cosines, measured = relations.sines, relations.cosines, relations.measured
    turning = measured[HEADING] * cosines[PITCH]
    return (
        measured[ROLL] - measured[HEADING] * sines[PITCH],
        measured[PITCH] * cosines[ROLL] + turning * sines[ROLL],
        turning * cosines[ROLL] - measured[PITCH] * sines[ROLL],
    )


@kernel
def orient(relations: Record, values: Vector) -> None:
    """Take this step's angles and air data."""
    sines, cosines = relations.sines, relations.cosines
    for angle in range(ALPHA, HEADING + 1):
        sines[angle], cosines[angle] = math.sin(values[angle]), math.cos(values[angle])
    sin_a, cos_a, sin_b, cos_b = sines[ALPHA], cosines[ALPHA], sines[BETA], cosines[BETA]
    _to_earth(relations, ALONG, cos_a * cos_b, sin_b, sin_a * cos_b)
    _to_earth(relations, RIGHT, -cos_a * sin_b, cos_b, -sin_a * sin_b)
    _to_earth(relations, BELOW, -sin_a, 0.0, cos_a)

    cruise_airspeed, cruise_altitude, cruise_alpha = relations.cruise
    relations.airspeed = max(values[AIRSPEED], _LEAST_SPEED_RATIO * cruise_airspeed)
    density = math.exp(clip((cruise_altitude - values[ALTITUDE]) / _DENSITY_HEIGHT, 2.0))
    relations.pressure = density * (relations.airspeed / cruise_airspeed) ** 2
    path_alpha = values[ALPHA] - triangle_error(relations, ALPHA, 1.0)
    is_stalled = min(values[ALPHA], path_alpha / _STALLED_PATH) > relations.stall_alpha
    relations.unstalled = 0.0 if is_stalled else relations.unstalled + DT
    lift = 1.0 + (min(values[ALPHA], relations.stall_alpha) - cruise_alpha) / relations.alpha_per_load
    relations.load = clip(relations.pressure * lift, _LOAD_RANGE)


@kernel
def relate(relations: Record, values: Vector) -> None:
    """Find the implied rates, and advance the residuals of the triangle and the force."""
    sines, cosines, axes, implied = relations.sines, relations.cosines, relations.axes, relations.implied
    p, q, r = values[P], values[Q], values[R]
    side_load = clip(relations.pressure * relations.side_load_per_beta * values[BETA], _LOAD_RANGE)
    damped = clip(relations.pressure * relations.beta_damping * values[BETA], _LOAD_RANGE)
    per_load = GRAVITY / relations.airspeed
    implied[ROLL], implied[PITCH], implied[HEADING] = angle_rates(relations, p, q, r)
    implied[ALPHA] = q - sines[BETA] * (p * cosines[ALPHA] + r * sines[ALPHA])
    implied[ALPHA] += per_load * (axes[BELOW, 2] - relations.load)
    implied[BETA] = p * sines[ALPHA] - r * cosines[ALPHA] + per_load * (axes[RIGHT, 2] - damped)

    share = max(DT / TRIANGLE_LAG, 1.0 / max(relations.fixed_steps, 1))
    unexplained, force = relations.unexplained, relations.force
    for axis, (position, sign) in enumerate(((NORTH, 1.0), (EAST, 1.0), (ALTITUDE, -1.0))):
        through_air, over_ground = values[AIRSPEED] * axes[ALONG, axis], sign * relations.measured[position]
        implied[position] = sign * (through_air + relations.wind[axis])
        relations.apparent_wind[axis] += share * (over_ground - through_air - relations.apparent_wind[axis])
        change = share * (over_ground - relations.ground_velocity[axis])
        relations.ground_velocity[axis] += change
        expected = side_load * axes[RIGHT, axis] - relations.load * axes[BELOW, axis] + (axis == 2)
        unexplained[0, axis] += share * (expected - unexplained[0, axis])
        residual = change / (DT * GRAVITY) - unexplained[0, axis] if is_navigating(relations) else 0.0
        unexplained[1, axis] += share * (residual - unexplained[1, axis])
    for axis in (RIGHT, BELOW):  # Thrust and drag are unknown.
        residual = dot(unexplained[1], axes[axis]) if relations.unstalled > _STALL_AFTERMATH else 0.0
        force[0, axis] += DT / FORCE_LAG * (residual - force[0, axis])
        force[1, axis] += DT / FORCE_LAG * (force[0, axis] - force[1, axis])


@kernel
def learn_wind(relations: Record, is_plausible: bool, altitude_moved: bool) -> None:
    """Add to the mean wind. Its vertical part counts only once the altimeter has shown itself alive."""
    is_first = relations.fixed_steps < _FIRST_WIND_STEPS
    if not is_navigating(relations) or not (is_plausible or is_first):
        return
    sums = relations.wind_sums
    for axis in range(3):
        sums[axis, 0] += (relations.apparent_wind[axis] - relations.wind[axis]) * DT
        sums[axis, 1] += DT
        if axis < 2 or altitude_moved:
            sums[axis, 2] = min(sums[axis, 2], _WIND_MEMORY) + sums[axis, 1]
            relations.wind[axis] += sums[axis, 0] / sums[axis, 2]
            sums[axis, 0] = sums[axis, 1] = 0.0
    if is_first:
        relations.first_sink = relations.wind[2]


@kernel
def triangle_error(relations: Record, sensor: int, wind_share: float) -> float:
    """By how much that sensor reads too high, if it alone upsets the triangle.

    The wind is taken as `wind_share` of its mean so far.
    """
    apparent, wind, axes = relations.apparent_wind, relations.wind, relations.axes
    north, east = apparent[0] - wind_share * wind[0], apparent[1] - wind_share * wind[1]
    down = apparent[2] - wind_share * wind[2]
    if sensor == PITCH:
        return float(down / relations.airspeed)
    if sensor == HEADING:
        ahead = north * axes[ALONG, 0] + east * axes[ALONG, 1]
        return math.atan2(north * axes[ALONG, 1] - east * axes[ALONG, 0], relations.airspeed + ahead)
    axis = ALONG if sensor == AIRSPEED else RIGHT if sensor == BETA else BELOW
    speed: float = -(north * axes[axis, 0] + east * axes[axis, 1] + down * axes[axis, 2])
    return speed if sensor == AIRSPEED else speed / relations.airspeed


@kernel
def force_error(relations: Record, sensor: int) -> float:
    """By how much that sensor reads too high, if it alone upsets the force."""
    side, missing_lift = relations.force[1, RIGHT], relations.force[1, BELOW]
    if sensor == ALPHA:
        return float(missing_lift * relations.alpha_per_load / relations.pressure)
    if sensor == BETA:
        slope = relations.pressure * relations.side_load_per_beta
        return float(-side * slope / max(slope * slope, _LEAST_SIDE_LOAD**2))
    if sensor == ROLL:
        return math.atan2(-side, max(relations.load - missing_lift, 0.5))
    lift_ratio = 1.0 - missing_lift / max(relations.load, 0.01)
    return float(relations.airspeed * (1.0 - math.sqrt(max(lift_ratio, 0.0))))


@kernel
def _to_earth(relations: Record, axis: int, forward: float, right: float, down: float) -> None:
    sines, cosines = relations.sines, relations.cosines
    right, down = right * cosines[ROLL] - down * sines[ROLL], right * sines[ROLL] + down * cosines[ROLL]
    forward, down = (
        forward * cosines[PITCH] + down * sines[PITCH],
        down * cosines[PITCH] - forward * sines[PITCH],
    )
    relations.axes[axis, 0] = forward * cosines[HEADING] - right * sines[HEADING]
    relations.axes[axis, 1] = forward * sines[HEADING] + right * cosines[HEADING]
    relations.axes[axis, 2] = down
