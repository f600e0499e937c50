"""A nonlinear six-degree-of-freedom Cessna Citation, fitted to records of TU Delft's CitAST model."""

from citation_sim._core import SURFACE_MAX, SURFACE_MIN, TIME_STEP, YAW_DAMPER_GAIN, YAW_DAMPER_WASHOUT
from citation_sim.coefficients import Coefficients
from citation_sim.conditions import TURBULENCE, Damage, Gust, Servos, Wind
from citation_sim.errors import CitationError, InputError, TrimError
from citation_sim.linear import LinearModel, Mode, linearise
from citation_sim.simulator import Citation, CitationBatch
from citation_sim.snapshot import Snapshot
from citation_sim.trimming import STATE_NAMES, Trim, stall_angle, trim

__all__ = [
    "STATE_NAMES",
    "SURFACE_MAX",
    "SURFACE_MIN",
    "TIME_STEP",
    "TURBULENCE",
    "YAW_DAMPER_GAIN",
    "YAW_DAMPER_WASHOUT",
    "Citation",
    "CitationBatch",
    "CitationError",
    "Coefficients",
    "Damage",
    "Gust",
    "InputError",
    "LinearModel",
    "Mode",
    "Servos",
    "Snapshot",
    "Trim",
    "TrimError",
    "Wind",
    "linearise",
    "stall_angle",
    "trim",
]
