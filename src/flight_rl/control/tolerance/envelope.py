"""Keeps the references within what the wing and the structure bear. Bank is given up first, then altitude.

The limits on load factor and the stall both become limits on alpha, through the airframe's lift slope. The
attitude loop turns a pitch error e into the pitch rate e / horizon, so limiting e to

    horizon * (pitch rate + cos(bank) * (gain * (alpha limit - alpha) - alpha rate))

makes alpha approach its limit exponentially. The bank is limited to what that alpha can carry in level
flight, and to less while the wing carries less than the model says, as under ice.
"""

import math

import numpy as np

from flight_rl.airframe import Airframe
from flight_rl.control.aircraft_model import ELEVATOR, aircraft_model, airspeed_of, lift_slope, load_factor
from flight_rl.control.estimation.estimates import ALPHA_RATE, PRESSURE
from flight_rl.control.interface import ALPHA, BETA, DT, GRAVITY, PITCH, ROLL, P, Q, Vector
from flight_rl.control.sac.wiring.base import REFERENCE_PITCH, REFERENCE_ROLL
from flight_rl.control.sac.wiring.slow_motion import axis_stretch
from flight_rl.control.sac.wiring.tuned_attitude import HORIZONS
from flight_rl.control.signals import DEG, Record, euler_rates
from flight_rl.kernels import kernel

_LOAD_MARGINS = (0.12, 0.3)  # g, inside the lower and the upper limit
_LARGEST_ALPHA = 0.86  # share of the stall angle
_ALPHA_GAIN = 3.0  # 1/s
_TURN_RESERVE = 1.08  # the load factor that is available, over that which a turn may take
_LIFT_LAG = 0.7  # s, of the correction to the model's load factor
_LEAST_BANK_LIMIT = 10 * DEG
_BANK_LIMIT_LAG = 0.5  # s
_LEAST_COSINE = 0.2  # of the bank

_MEMORY = np.dtype([("extra_load", "f8"), ("bank_limit", "f8")])


class Envelope:
    """The limiter of one flight."""

    def __init__(self, airframe: Airframe) -> None:
        self._model, self._memory = aircraft_model(airframe), np.array([(0.0, math.pi / 2)], _MEMORY)

    def limit(self, estimate: Vector, references: Vector) -> None:
        """Change a wiring's row of references in place."""
        _limit(self._model, self._memory, estimate, references)


@kernel
def _limit(models: Record, memories: Record, estimate: Vector, references: Vector) -> None:
    model, memory, reference = models[0], memories[0], references[0]
    alpha, pressure, cosine = estimate[ALPHA], estimate[PRESSURE], math.cos(estimate[ROLL])
    turning = estimate[Q] - estimate[BETA] * estimate[P] - estimate[ALPHA_RATE]
    flown = (
        cosine * math.cos(estimate[PITCH] - alpha * cosine) + airspeed_of(model, estimate) * turning / GRAVITY
    )
    modelled, slope = load_factor(model, pressure, alpha), lift_slope(model, pressure)
    memory["extra_load"] += DT / _LIFT_LAG * (flown - modelled - memory["extra_load"])
    load = modelled + memory["extra_load"]

    lowest = alpha + (model["load_limits"][0] + _LOAD_MARGINS[0] - load) / slope
    highest = alpha + (model["load_limits"][1] - _LOAD_MARGINS[1] - load) / slope
    highest = min(highest, _LARGEST_ALPHA * model["stall_alpha"])
    lowest = min(max(lowest, -model["stall_alpha"]), highest)

    available = (load + slope * (highest - alpha)) / _TURN_RESERVE
    bank_limit = max(math.acos(1.0 / max(available, 1.0)), _LEAST_BANK_LIMIT)
    memory["bank_limit"] += DT / _BANK_LIMIT_LAG * (bank_limit - memory["bank_limit"])
    reference[REFERENCE_ROLL] = min(
        max(reference[REFERENCE_ROLL], -memory["bank_limit"]), memory["bank_limit"]
    )

    stretch = axis_stretch(model, estimate, ELEVATOR)
    horizon, gain = HORIZONS[ELEVATOR] * stretch, _ALPHA_GAIN / stretch
    share = horizon * max(cosine, _LEAST_COSINE)
    steady = estimate[PITCH] + horizon * euler_rates(estimate)[0] - share * estimate[ALPHA_RATE]
    pitch = max(reference[REFERENCE_PITCH], steady + share * gain * (lowest - alpha))
    reference[REFERENCE_PITCH] = min(pitch, steady + share * gain * (highest - alpha))
