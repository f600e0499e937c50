"""Robust nonlinear least squares over many records, by Levenberg-Marquardt."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from citation_sim import _core
from citation_sim.checks import Floats
from citation_sim.errors import InputError

Residuals = Callable[[_core.Model], Floats]
"""The errors (samples, channels) of a model on one record, scaled so that 1 is a good fit."""

DIFFERENCE_STEP = 1e-6
DAMPINGS = (1e-9, 1e-7, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0)
STEP_LENGTHS = (0.5, 1.0, 1.7)


@dataclass(frozen=True, eq=False)
class Prior:
    """A penalty of (x - centre)' precision (x - centre) / 2."""

    centre: Floats
    precision: Floats

    def cost(self, values: Floats) -> float:
        """Return the penalty."""
        return float(0.5 * (values - self.centre) @ self.precision @ (values - self.centre))


@dataclass(frozen=True, eq=False)
class Problem:
    """Minimise the prior plus, over records and channels, the mean of sqrt(1 + residual^2) - 1.

    The loss grows only linearly with a large residual, so one diverging replay cannot rule the fit.
    """

    records: Sequence[Residuals]
    prior: Prior
    pool: Executor

    def cost(self, values: Floats) -> float:
        """Return the cost; infinite for values that make no aircraft."""
        try:
            model = _core.Model(values)
        except InputError:
            return np.inf
        losses = self.pool.map(
            lambda record: (np.hypot(1, record(model)) - 1).mean(axis=0).sum(), self.records
        )
        return float(np.nan_to_num(sum(losses), nan=np.inf, posinf=np.inf)) + self.prior.cost(values)

    def improve(self, values: Floats, free: NDArray[np.intp]) -> tuple[Floats, Floats]:
        """Take one step in the ``free`` values. Return the new values and the Gauss-Newton curvature.

        A Jacobian costs hundreds of replays and a trial step one, so every damping is tried.
        """
        curvature, gradient = self._normal_equations(values, free)
        block = curvature[np.ix_(free, free)]
        candidates = [values]
        for damping in DAMPINGS:
            step = np.zeros_like(values)
            step[free] = np.linalg.solve(block + damping * np.diag(np.diag(block)), -gradient[free])
            candidates += [values + length * step for length in STEP_LENGTHS]
        return min(candidates, key=self.cost), curvature

    def _normal_equations(self, values: Floats, free: NDArray[np.intp]) -> tuple[Floats, Floats]:
        model = _core.Model(values)
        nudged = [_core.Model(row) for row in values + DIFFERENCE_STEP * np.eye(len(values))[free]]

        def share(record: Residuals) -> tuple[Floats, Floats]:
            residual = record(model)
            weight = (len(residual) * np.hypot(1, residual)) ** -0.5
            with np.errstate(all="ignore"):  # A replay may diverge, and the step that follows then loses.
                jacobian = np.array([((record(other) - residual) * weight).ravel() for other in nudged])
                return (
                    jacobian @ jacobian.T / DIFFERENCE_STEP**2,
                    jacobian @ (weight * residual).ravel() / DIFFERENCE_STEP,
                )

        curvature = self.prior.precision.copy()
        gradient = self.prior.precision @ (values - self.prior.centre)
        for record_curvature, record_gradient in self.pool.map(share, self.records):
            curvature[np.ix_(free, free)] += record_curvature
            gradient[free] += record_gradient
        return curvature, gradient
