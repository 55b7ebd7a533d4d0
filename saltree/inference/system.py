"""The linear system J s = b of an energy, prepared once for any number of right-hand sides."""

from functools import partial
from typing import Literal, get_args

import numpy as np

from saltree._internal.options import check_choice, check_count, check_number
from saltree._internal.types import Floats
from saltree.errors import ConvergenceError, OptionError
from saltree.inference.conjugate import Approximation, conjugate_gradients, residual
from saltree.inference.elimination import approximate_inverse
from saltree.inference.inversion import exact_factors
from saltree.inference.propagation import Propagation
from saltree.inference.quadratic import Energy

Solver = Literal["auto", "tree", "loopy", "cg", "direct"]

# Jacobi's iterations grow with the root of pull over confidence. Past this, elimination is quicker.
_WEAK_PULL, _FEW = 30, 5


class System:
    """Solves for the nodes of an energy without clamps."""

    def __init__(
        self, free: Energy, method: Solver = "auto", tol: float = 1e-10, max_iter: int = 10_000
    ) -> None:
        check_choice("method", method, get_args(Solver))
        check_number("tol", tol)
        check_count("max_iter", max_iter)
        self._free, self._limits, self._is_auto = free, (tol, max_iter), method == "auto"
        self._has_loops = method in ("auto", "tree", "loopy") and free.has_loops()
        if method == "tree" and self._has_loops:
            raise OptionError('these edges form loops; use method="auto"')
        self._prepare(("cg" if self._has_loops else "tree") if self._is_auto else method)

    def _prepare(self, method: str) -> None:
        self.method = method
        self.bp_variance: Floats | None = None
        self._inverse: Approximation
        if method in ("tree", "loopy"):
            self._inverse = Propagation(self._free, self._has_loops, self._limits[1])
            with np.errstate(divide="ignore"):
                self.bp_variance = 1 / self._inverse.precision
        elif method == "direct":
            self._inverse = exact_factors(self._free).solve if len(self._free.nodes) else np.copy
        else:
            self._inverse = _diagonal_inverse(self._free) or approximate_inverse(self._free)

    def solve(self, b: Floats) -> tuple[Floats, Floats]:
        """Return s for a vector or for columns, and the worst residual after each iteration."""
        if b.ndim == 1:
            solved, history = self._solve_one(np.array(b, np.float64))
            return solved, np.array(history)
        values, histories = zip(*map(self._solve_one, np.array(b.T, float, order="C")), strict=True)
        count = max(map(len, histories))
        residuals = np.max([each + each[-1:] * (count - len(each)) for each in histories], axis=0)
        return np.transpose(values), residuals

    def _solve_one(self, b: Floats) -> tuple[Floats, list[float]]:
        if self.method in ("tree", "direct"):
            values = self._inverse(b)
            return values, [residual(self._free, b, values)]
        values, residuals, is_done = conjugate_gradients(
            self._free, b, self._inverse, *self._limits
        )
        if is_done and (self.bp_variance is None or np.isfinite(self.bp_variance).all()):
            return values, residuals
        if self._is_auto:
            self._prepare("direct")
            return self._solve_one(b)
        raise ConvergenceError(
            f'method="{self.method}" left a residual of {residuals[-1]:.3g} after {len(residuals)} '
            f'iterations (tol={self._limits[0]:g}); raise max_iter, or use method="auto"',
            residuals,
        )


def _diagonal_inverse(free: Energy) -> Approximation | None:
    """Return Jacobi's approximation, which is cheap, if all but a few nodes trust their data."""
    n = len(free.nodes)
    pull = np.bincount(free.first, free.coupling, n) + np.bincount(free.second, free.coupling, n)
    if np.count_nonzero(pull.sum() > _WEAK_PULL * n * free.confidence) > _FEW:
        return None
    return partial(np.multiply, 1 / (free.confidence + pull))
