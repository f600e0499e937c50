"""What a sensor's readings show of the sensor: when it samples, how finely, and with how much noise."""

import math

import numpy as np

from flight_rl.control.interface import DT
from flight_rl.control.signals import Record, clip
from flight_rl.kernels import kernel

_PERIOD_GROWTH = 0.05  # steps for each gap between changes that is longer than the period
_NOISE_FOLLOWING = 0.01  # share a step
_FASTEST_NOISE_FOLLOWING = 0.05  # share a sample
_LARGEST_NOISE_SAMPLE = 10.0  # in present variances
_FIRST_NOISE = 25.0  # in least variances
_ROUNDING_VARIANCE = 0.25  # in resolutions squared; thrice a uniform error's, as a slow signal's is not white
_COARSEST_RESOLUTION = 20.0  # in least deviations

SAMPLING = np.dtype(
    [
        ("value", "f8"),
        ("interval", "i8"),  # steps from the last sample to this one; 0 while the value is held
        ("variance", "f8"),  # of a sample's error
        ("age", "i8"),  # steps since the last sample
        ("unchanged", "i8"),  # steps since the value last changed
        ("period", "f8"),  # steps
        ("resolution", "f8"),
        ("noise", "f8"),  # variance
        ("first_difference", "f8"),
        ("second_difference", "f8"),
    ]
)


@kernel
def start_sampling(sensor: Record, value: float, least_deviation: float, longest_period: int) -> None:
    """Begin at a first reading."""
    sensor["value"], sensor["period"] = value, longest_period
    sensor["resolution"] = _COARSEST_RESOLUTION * least_deviation
    sensor["variance"] = sensor["noise"] = _FIRST_NOISE * least_deviation**2


@kernel
def sample(sensor: Record, value: float, least_deviation: float, longest_period: int) -> None:
    """Take in a step's reading. It is a new sample if it has changed, or if one is overdue.

    The period is the shortest recent gap between changes, and the resolution the smallest change. White noise
    of variance R gives successive second differences the covariance -4 R, which smooth motion does not.
    """
    sensor["age"] += 1
    sensor["unchanged"] += 1
    change = value - sensor["value"]
    if change != 0.0:
        sensor["period"] = min(sensor["unchanged"], sensor["period"] + _PERIOD_GROWTH, longest_period)
        sensor["resolution"] = min(sensor["resolution"], abs(change))
        sensor["value"], sensor["unchanged"] = value, 0
    elif sensor["age"] <= math.floor(sensor["period"]) and sensor["period"] >= 2.0:
        sensor["interval"] = 0
        return
    sensor["interval"], sensor["age"] = sensor["age"], 0

    second, noise = change - sensor["first_difference"], sensor["noise"]
    seen = clip(-second * sensor["second_difference"] / 4.0, _LARGEST_NOISE_SAMPLE * noise)
    share = min(_NOISE_FOLLOWING * sensor["interval"], _FASTEST_NOISE_FOLLOWING)
    sensor["noise"] = max(noise + share * (seen - noise), least_deviation**2)
    sensor["first_difference"], sensor["second_difference"] = change, second
    is_rounded = sensor["resolution"] < _COARSEST_RESOLUTION * least_deviation
    sensor["variance"] = max(sensor["noise"], is_rounded * _ROUNDING_VARIANCE * sensor["resolution"] ** 2)


@kernel
def follow(value: float, rate: float, sensor: Record, lag: float) -> tuple[float, float, float]:
    """A step of an observer with both poles at -1 / lag: the value, its rate, and the rate's correction."""
    value += DT * rate
    if not sensor["interval"]:
        return value, rate, 0.0
    pole, innovation = math.exp(-sensor["interval"] * DT / lag), sensor["value"] - value
    correction = (1.0 - pole) ** 2 * innovation / (sensor["interval"] * DT)
    return value + (1.0 - pole**2) * innovation, rate + correction, correction
