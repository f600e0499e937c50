"""Brings a late or slow sensor into step with the gyros, by comparing it with its own rate's integral.

With X the integral of the rate that the gyros and the other angles imply, a sample is

    y(t) = X(t - lateness) + offset(t) + noise,    d offset / dt = drift + gust,

and an extended Kalman filter estimates offset, drift and lateness. Its process noise follows the innovations,
so it smooths in calm air and trusts the sensor in rough air.
"""

import math
from typing import NamedTuple

import numpy as np

from flight_rl.control.interface import DT, Vector
from flight_rl.control.signals import Record, clip
from flight_rl.kernels import kernel

_OFFSET, _DRIFT, _LATENESS = range(3)
_HISTORY = 64  # steps
_LATENESS_WANDER = 3e-4  # s per root second
_NOISE_FOLLOWING = 0.03  # share a step
_FASTEST_NOISE_FOLLOWING = 0.15  # share a sample
_LARGEST_MISFIT = 9.0  # in variances of the innovation
_CALM_MISFIT = 1.3  # above 1, so that the sensor's noise alone does not raise the process noise
_LARGEST_ROUGHNESS = 1e5  # in process noises of calm air
_JUMP = 8.0  # in deviations of the innovation; beyond it the sensor has jumped, and only the offset follows


class Channel(NamedTuple):
    """The deviations of one sensor's filter, in the sensor's unit and seconds."""

    offset_wander: float  # per root second, in calm air
    drift_wander: float  # per root second, in calm air
    drift: float  # at the start
    lateness: float  # at the start
    largest_lateness: float  # either way


ALIGNMENT = np.dtype(
    [
        ("value", "f8"),  # at the time of the gyros' readings
        ("rate", "f8"),
        ("state", "f8", 3),
        ("covariance", "f8", (3, 3)),
        ("roughness", "f8"),
        ("implied_rate", "f8"),
        ("integrals", "f8", _HISTORY),
        ("samples", "f8", _HISTORY),  # for a sensor that is earlier than the gyros
    ]
)


@kernel
def start_alignment(aligned: Record, sensor: Record, channel: Channel) -> None:
    """Begin at the sensor's first reading."""
    aligned["value"] = aligned["state"][_OFFSET] = sensor["value"]
    aligned["roughness"] = 1.0
    for index, variance in enumerate((sensor["variance"], channel.drift**2, channel.lateness**2)):
        aligned["covariance"][index, index] = variance


@kernel
def align(
    aligned: Record, sensor: Record, channel: Channel, implied_rate: float, step: int, is_replaced: bool
) -> None:
    """Advance by a step. A reading that the cross-check has replaced is in step with the gyros already."""
    state, covariance, integrals = aligned["state"], aligned["covariance"], aligned["integrals"]
    integral = integrals[(step - 1) % _HISTORY] + DT * (aligned["implied_rate"] + implied_rate) / 2
    integrals[step % _HISTORY], aligned["implied_rate"] = integral, implied_rate

    state[_OFFSET] += DT * state[_DRIFT]
    for i in range(3):
        covariance[_OFFSET, i] += DT * covariance[_DRIFT, i]
    for i in range(3):
        covariance[i, _OFFSET] += DT * covariance[i, _DRIFT]
    covariance[_OFFSET, _OFFSET] += DT * aligned["roughness"] * channel.offset_wander**2
    covariance[_DRIFT, _DRIFT] += DT * aligned["roughness"] * channel.drift_wander**2
    covariance[_LATENESS, _LATENESS] += DT * min(_LATENESS_WANDER, channel.lateness) ** 2

    aligned["samples"][step % _HISTORY] = sensor["value"]
    if sensor["interval"]:
        steps_late = 0.0 if is_replaced else min(max(state[_LATENESS] / DT, -step), step)
        expected, slope = _look_back(integrals, step, max(steps_late, 0.0))
        measured, _ = _look_back(aligned["samples"], step, max(-steps_late, 0.0))
        _correct(aligned, sensor, measured - expected - state[_OFFSET], 0.0 if is_replaced else -slope)
        state[_LATENESS] = clip(state[_LATENESS], channel.largest_lateness)
    aligned["value"] = (
        integral + state[_OFFSET] + (not is_replaced) * state[_DRIFT] * max(state[_LATENESS], 0.0)
    )
    aligned["rate"] = implied_rate + state[_DRIFT]


@kernel
def _look_back(history: Vector, step: int, steps_back: float) -> tuple[float, float]:
    """The value and its rate that many steps ago."""
    whole = math.floor(steps_back)
    newer = history[(step - whole) % _HISTORY]
    change = newer - history[(step - whole - 1) % _HISTORY]
    return newer - change * (steps_back - whole), change / DT


@kernel
def _correct(aligned: Record, sensor: Record, innovation: float, by_lateness: float) -> None:
    state, covariance = aligned["state"], aligned["covariance"]
    spread = (
        covariance[0, _OFFSET] + by_lateness * covariance[0, _LATENESS],
        covariance[1, _OFFSET] + by_lateness * covariance[1, _LATENESS],
        covariance[2, _OFFSET] + by_lateness * covariance[2, _LATENESS],
    )
    variance = spread[_OFFSET] + by_lateness * spread[_LATENESS] + sensor["variance"]
    misfit = innovation**2 / variance
    share = min(_NOISE_FOLLOWING * sensor["interval"], _FASTEST_NOISE_FOLLOWING)
    roughness = aligned["roughness"] * (1.0 + share * (min(misfit, _LARGEST_MISFIT) - _CALM_MISFIT))
    aligned["roughness"] = min(max(roughness, 1.0), _LARGEST_ROUGHNESS)
    if misfit > _JUMP**2:
        state[_OFFSET] += innovation
        return
    for i in range(3):
        state[i] += spread[i] * innovation / variance
        for j in range(3):
            covariance[i, j] -= spread[i] * spread[j] / variance
