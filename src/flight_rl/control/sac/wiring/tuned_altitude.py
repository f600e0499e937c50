"""The outer loop's wiring in `sac` and `hybrid`. It too shows the policy nothing of the trim."""

import math

import numpy as np

from flight_rl.airframe import Airframe
from flight_rl.control.aircraft_model import ELEVATOR, aircraft_model, airspeed_of, lift_slope
from flight_rl.control.estimation.estimates import CLIMB_RATE, LEAD, PRESSURE
from flight_rl.control.interface import ALPHA, ALTITUDE, GRAVITY, PITCH, ROLL, Vector
from flight_rl.control.sac.wiring.base import REFERENCE_ALTITUDE, Wiring
from flight_rl.control.sac.wiring.condition import flight_condition
from flight_rl.control.sac.wiring.governor import GIVEN, GOVERNED, Governor, govern
from flight_rl.control.sac.wiring.slow_motion import axis_stretch, path_stretch
from flight_rl.control.signals import DEG, Record, clip, euler_rates, recent_change
from flight_rl.kernels import kernel

# Heights are in seconds of flight at the cruise airspeed, so that every aircraft looks alike.
_ALTITUDE_SCALE = 1 / 45  # s
_CLIMB_SCALE = 1 / 60  # cruise airspeeds
_LARGEST_CLIMB_ERROR = 1 / 3  # cruise airspeeds
_JUMP_RATE = 4 / 9  # cruise airspeeds
_APPROACH_PATH = 0.1  # rad
_APPROACH_LAG = 2.0  # s
_LARGEST_ERROR = 5 / 18  # s

_PATH_LAG_SHARE = 1.09  # of the lift slope's time constant, by which the flight path follows the pitch
_PITCH_RATE_LAG = 0.12  # s
_ACTION_LAG = 0.3  # s
_PITCH_CHANGE_SCALE = 2 * DEG
_PITCH_RATE_SCALE = 5 * DEG  # rad/s
_LOAD_SCALE = 0.3  # g, and g/s
_LEAST_COSINE = 0.4  # of the bank
_LARGEST_OBSERVATION = 5.0  # in scales

_PITCH_STEP = 3 * DEG
_UPSET = 0.12  # cruise airspeeds of climb error; training seldom meets more
_UPSET_GAIN = 10.0  # least action against an upset, per cruise airspeed beyond that
_LARGEST_ALPHA = 10 / 11  # share of the stall angle
_ALPHA_GAIN = 0.8  # largest step of pitch, per rad of alpha left

_CLOSING_RATE = 0.8  # 1/s
_REWARD_ALTITUDE_SCALE, _REWARD_CLOSING_SCALE = 1 / 180, 1 / 90  # s, and cruise airspeeds
_CLOSING_WEIGHT, _ACTION_WEIGHT = 0.3, 0.4

_SIZE = 10
_SLOW_PITCH, _FAST_PITCH, _LOAD, _ACTION = range(4)
_MEMORY = np.dtype(
    [
        ("started", "f8"),
        ("pitch", "f8"),
        ("alpha", "f8"),
        ("least_action", "f8"),  # with its sign; 0 unless the aircraft is upset
        ("stretch", "f8"),  # of this loop's time
        ("pitch_step", "f8"),  # rad, for a whole action
        ("reference", "f8", 2),
        ("trails", "f8", 4),
    ]
)


class TunedAltitudeWiring(Wiring):
    """Steers the altitude by steps from the present pitch.

    It observes asinh of the errors of altitude and climb rate; the recent change of pitch, over two time
    scales, and of the turn's load factor, with its rate; its own recent action; and airspeed, dynamic
    pressure and load factor. A sluggish aircraft is flown in `slow_motion`.

    An action is a step of up to 3 deg from the present pitch, cut short as alpha nears the stall. The reward
    counts asinh of the altitude error, asinh of how far that error is from closing in 1.25 s, and the action
    squared.
    """

    family = "tuned"
    estimated = True
    observation_size = _SIZE
    action_size = 1
    observation_mirror = (-1,) * 7 + (1,) * 3
    action_mirror = (-1,)
    memory_type = _MEMORY

    def __init__(self, count: int = 1, airframe: Airframe | None = None) -> None:
        super().__init__(count, airframe)
        self._model = aircraft_model(self.airframe)
        self._largest_alpha = _LARGEST_ALPHA * self.airframe.stall_alpha

    def observe(self, readings: Vector, references: Vector) -> Vector:
        observations = np.empty((len(readings), _SIZE))
        _observe(self._model, self.memory, readings, references, observations)
        return observations

    def act(self, actions: Vector) -> Vector:
        pitches = np.empty(len(actions))
        _step_pitch(self.memory, actions, self._largest_alpha, pitches)
        return pitches

    def reward(self, observations: Vector, actions: Vector) -> Vector:
        error = _ALTITUDE_SCALE * np.sinh(observations[..., 0])
        closing = _CLOSING_RATE * error + _CLIMB_SCALE * np.sinh(observations[..., 1])
        cost = np.arcsinh(np.abs(error) / _REWARD_ALTITUDE_SCALE) + _ACTION_WEIGHT * actions[..., 0] ** 2
        reward: Vector = -(cost + _CLOSING_WEIGHT * np.arcsinh(np.abs(closing) / _REWARD_CLOSING_SCALE)) / 4
        return reward


@kernel
def _observe(
    models: Record, memories: Record, estimates: Vector, references: Vector, observations: Vector
) -> None:
    model = models[0]
    cruise = model["airspeed"]
    for row in range(len(estimates)):
        memory, estimate, seen = memories[row], estimates[row], observations[row]
        trails, wanted = memory["trails"], references[row, REFERENCE_ALTITUDE]
        airspeed, pressure, pitch = (
            airspeed_of(model, estimate),
            estimate[PRESSURE],
            clip(estimate[PITCH], math.pi),
        )
        load = 1.0 / max(math.cos(estimate[ROLL]), _LEAST_COSINE)
        if not memory["started"]:
            memory["started"] = 1.0
            trails[_SLOW_PITCH], trails[_FAST_PITCH], trails[_LOAD] = pitch, pitch, load
            memory["reference"][GIVEN], memory["reference"][GOVERNED] = wanted, estimate[ALTITUDE]
        memory["pitch"], memory["alpha"] = pitch, estimate[ALPHA]
        stretch, inner_stretch = path_stretch(model, estimate), axis_stretch(model, estimate, ELEVATOR)
        memory["stretch"], memory["pitch_step"] = stretch, _PITCH_STEP * inner_stretch / stretch
        height, rate_lag = cruise * stretch, _PITCH_RATE_LAG * inner_stretch  # of a second of flight; s
        governor = Governor(
            _JUMP_RATE * cruise, _APPROACH_PATH * airspeed, _APPROACH_LAG * stretch, _LARGEST_ERROR * height
        )
        error, wanted_climb = govern(memory["reference"], wanted, estimate[ALTITUDE], governor)
        error += estimate[LEAD + ELEVATOR] * wanted_climb
        climb_error = clip((wanted_climb - estimate[CLIMB_RATE]) / cruise, _LARGEST_CLIMB_ERROR)
        memory["least_action"] = clip(_UPSET_GAIN * (climb_error - clip(climb_error, _UPSET)), 1.0)
        path_lag = _PATH_LAG_SHARE * airspeed / (GRAVITY * lift_slope(model, pressure))
        pitch_change = recent_change(trails, _SLOW_PITCH, pitch, path_lag)
        pitch_rate = recent_change(trails, _FAST_PITCH, pitch, rate_lag) / rate_lag * stretch
        load_rate = load**2 * math.sin(estimate[ROLL]) * euler_rates(estimate)[1] * stretch

        seen[0] = math.asinh(error / (height * _ALTITUDE_SCALE))
        seen[1] = math.asinh(climb_error / _CLIMB_SCALE)
        seen[2] = clip(pitch_change * pressure / _PITCH_CHANGE_SCALE, _LARGEST_OBSERVATION)
        seen[3] = clip(pitch_rate / _PITCH_RATE_SCALE, _LARGEST_OBSERVATION)
        seen[4] = 2.0 * recent_change(trails, _LOAD, load, path_lag) / _LOAD_SCALE
        seen[5] = clip(load_rate / _LOAD_SCALE, _LARGEST_OBSERVATION)
        seen[6] = 2.0 * trails[_ACTION]
        seen[7], seen[8] = flight_condition(model, estimate)
        seen[9] = (load - 1.0) / _LOAD_SCALE


@kernel
def _step_pitch(memories: Record, actions: Vector, largest_alpha: float, pitches: Vector) -> None:
    for row in range(len(actions)):
        memory = memories[row]
        action, least = actions[row, 0], memory["least_action"]
        if action * least < least**2:
            action = least
        recent_change(memory["trails"], _ACTION, action, _ACTION_LAG * memory["stretch"])
        room = _ALPHA_GAIN * (largest_alpha - memory["alpha"])
        pitches[row] = memory["pitch"] + min(memory["pitch_step"] * action, room)
