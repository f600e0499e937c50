"""What the priors are told of an aircraft: a textbook's data, or their equivalent from an airframe."""

import math
from functools import cache

from pydantic import Field, PositiveFloat

from flight_rl.airframe import Airframe, PerSurface, default_airframe
from flight_rl.control.interface import ALPHA, BETA, GRAVITY, P, Q, R
from flight_rl.files import CONFIG, Settings, read_yaml, validate

_ALIKE = 0.01  # relative difference


class Derivatives(Settings):
    """Per radian, and per q c / V, p b / 2V and r b / 2V. The prior reads them in this order."""

    cz_0: float
    cz_alpha: float
    cz_q: float
    cz_elevator: float
    cm_0: float
    cm_alpha: float
    cm_alpha_rate: float = 0.0
    cm_q: float
    cm_elevator: float
    cy_beta: float
    cy_p: float
    cy_r: float
    cy_rudder: float
    cl_beta: float
    cl_p: float
    cl_r: float
    cl_aileron: float
    cl_rudder: float
    cn_beta: float
    cn_p: float
    cn_r: float
    cn_aileron: float
    cn_rudder: float
    yaw_damper_gain: float = 0.0  # s


class Textbook(Settings):
    """A rigid body with linear derivatives. SI units and radians."""

    aircraft: str
    mass: PositiveFloat
    wing_area: PositiveFloat
    chord: PositiveFloat
    span: PositiveFloat
    inertia: tuple[PositiveFloat, PositiveFloat, PositiveFloat, float]  # xx, yy, zz, xz
    typical_airspeed: PositiveFloat  # with the dynamic pressure, it only sets scales
    typical_pressure: PositiveFloat
    surface_rates: PerSurface  # of a full action, per s
    stall_alpha: float = Field(gt=0)
    derivatives: Derivatives

    def control_power(self) -> PerSurface:
        """Each surface's angular acceleration about its own axis per rad, at the typical pressure."""
        force, (ix, iy, iz, _), known = self.typical_pressure * self.wing_area, self.inertia, self.derivatives
        return (
            abs(force * self.chord * known.cm_elevator / iy),
            abs(force * self.span * known.cl_aileron / ix),
            abs(force * self.span * known.cn_rudder / iz),
        )

    def is_alike(self, other: "Textbook") -> bool:
        """Whether both describe one aircraft at one cruise. Names cannot tell, since users choose them."""
        ours, theirs = ((*each.control_power(), each.typical_pressure) for each in (self, other))
        return all(math.isclose(a, b, rel_tol=_ALIKE) for a, b in zip(ours, theirs, strict=True))

    def acting_like(self, other: "Textbook") -> "Textbook":
        """With each surface slowed until a full action does no more than it does in `other`."""
        rates = zip(
            self.surface_rates, self.control_power(), other.surface_rates, other.control_power(), strict=True
        )
        slowed = tuple(
            other_rate * other_power / power if rate * power > other_rate * other_power else rate
            for rate, power, other_rate, other_power in rates
        )
        return self.model_copy(update={"surface_rates": slowed})


def air_density(altitude: float) -> float:
    """The standard troposphere's, in kg/m^3."""
    return float(1.225 * (1.0 - 2.25577e-5 * altitude) ** 4.25588)


@cache
def default_textbook() -> Textbook:
    """That of the default aircraft, which weights that name no other were trained from."""
    path = CONFIG / "phihp" / "textbook" / "citation.yaml"
    return validate(read_yaml(path), Textbook, path)


def textbook_for(airframe: Airframe) -> Textbook:
    """What a training on this aircraft starts from, with actions as strong as the presets' costs expect."""
    default = default_textbook()
    return default if airframe == default_airframe() else textbook_of(airframe).acting_like(default)


def textbook_of(airframe: Airframe) -> Textbook:
    """A body whose linearisation at the cruise condition is the airframe's.

    An airframe gives no geometry, so the body's is chosen to make each coefficient a dimensional derivative.
    """
    speed, alpha = airframe.airspeed, airframe.trim_alpha
    pressure, length = 0.5 * air_density(airframe.altitude) * speed**2, 2 * speed
    states, inputs, elevator = airframe.state_matrix, airframe.input_matrix, airframe.trim_command[0]
    lateral = {
        f"{name}_{cause}": value
        for name, row in (("cl", P), ("cn", R))
        for cause, value in (
            ("beta", states[row][BETA]),
            ("p", states[row][P]),
            ("r", states[row][R]),
            ("aileron", inputs[row][1]),
            ("rudder", inputs[row][2]),
        )
    }
    derivatives = Derivatives(
        cz_0=-GRAVITY / speed * math.cos(alpha) - states[ALPHA][ALPHA] * alpha - inputs[ALPHA][0] * elevator,
        cz_alpha=states[ALPHA][ALPHA],
        cz_q=(states[ALPHA][Q] - 1) / 2,
        cz_elevator=inputs[ALPHA][0],
        cm_0=-states[Q][ALPHA] * alpha - inputs[Q][0] * elevator,
        cm_alpha=states[Q][ALPHA],
        cm_q=states[Q][Q] / 2,
        cm_elevator=inputs[Q][0],
        cy_beta=states[BETA][BETA],
        cy_p=states[BETA][P] - alpha,
        cy_r=states[BETA][R] + 1,
        cy_rudder=inputs[BETA][2],
        yaw_damper_gain=airframe.yaw_damper_gain,
        **lateral,
    )
    moment = pressure * length
    return Textbook(
        aircraft=airframe.name,
        mass=pressure / speed,
        wing_area=1.0,
        chord=length,
        span=length,
        inertia=(moment, moment, moment, 0.0),
        typical_airspeed=speed,
        typical_pressure=pressure,
        surface_rates=airframe.servo_rates,
        stall_alpha=airframe.stall_alpha,
        derivatives=derivatives,
    )
