"""The linear system J s = b of an energy, prepared once for any number of right-hand sides."""

from functools import partial
from typing import Literal, get_args

import numpy as np

from saltree._internal.jit import in_place_kernel
from saltree._internal.options import check_choice, check_count, check_number
from saltree._internal.types import Floats, Ints
from saltree.errors import ConvergenceError, OptionError
from saltree.graph.arrays.trees import components
from saltree.inference.energy import Energy
from saltree.inference.solvers.belief_propagation import Propagation
from saltree.inference.solvers.conjugate_gradients import (
    Approximation,
    conjugate_gradients,
    residual,
)
from saltree.inference.solvers.elimination import approximate_inverse
from saltree.inference.solvers.factors import exact_factors

Solver = Literal["auto", "tree", "loopy", "cg", "direct"]

# Jacobi's iterations grow with the square root of coupling over confidence. Past this ratio,
# elimination is quicker.
_WEAK_PULL = 30
# Iterative methods multiply rounding errors by the expected length of a random walk to evidence,
# which is the solution of J s = diag(J). Past this length they are not tried.
_LONGEST_WALK = 1e11
# "auto" turns to the direct solve after so many iterations.
_PATIENCE = 300


class System:
    """Solves for the nodes of an energy without clamps."""

    def __init__(
        self, free: Energy, method: Solver = "auto", tol: float = 1e-10, max_iter: int = 10_000
    ) -> None:
        check_choice("method", method, get_args(Solver))
        check_number("tol", tol)
        check_count("max_iter", max_iter)
        has_loops = method in ("auto", "tree", "loopy") and _has_loops(free)
        if method == "tree" and has_loops:
            raise OptionError('these edges form loops; use method="auto"')
        self._free, self._tol, self._is_auto = free, tol, method == "auto"
        self._max_iter = min(max_iter, _PATIENCE) if self._is_auto else max_iter
        self.method: str = ("cg" if has_loops else "tree") if self._is_auto else method
        self.bp_variance: Floats | None = None
        self._inverse: Approximation
        self._is_exact = self.method != "cg" and not has_loops

        if self.method == "direct":
            self._factorize()
        elif not self._is_exact:
            # "loopy" also estimates its error by this, since messages miss errors that are far off.
            self._inverse = self._estimate = _approximation(free, diagonal := _diagonal(free))
            if not self._estimate(diagonal).max(initial=0) < _LONGEST_WALK:
                self._give_up("would lose the weakest edges or confidences to rounding", [])
        if self.method in ("tree", "loopy"):
            self._inverse = Propagation(free, has_loops, max_iter)
            with np.errstate(divide="ignore"):
                self.bp_variance = 1 / self._inverse.precision

    def _factorize(self) -> None:
        self.method, self._is_exact = "direct", True
        self._inverse = exact_factors(self._free).solve if len(self._free.nodes) else np.copy

    def _give_up(self, why: str, residuals: list[float]) -> None:
        if not self._is_auto:
            raise ConvergenceError(f'method="{self.method}" {why}; use method="auto"', residuals)
        self._factorize()

    def solve(self, b: Floats) -> tuple[Floats, Floats]:
        """Return s for a vector or for columns, and the worst residual after each iteration."""
        if b.ndim == 1:
            solved, history = self._solve_one(np.array(b, np.float64))
            return solved, np.array(history)
        values, histories = zip(*map(self._solve_one, np.array(b.T, float, order="C")), strict=True)
        count = max(map(len, histories))
        residuals = np.max([each + each[-1:] * (count - len(each)) for each in histories], axis=0)
        return np.column_stack(values), residuals

    def _solve_one(self, b: Floats) -> tuple[Floats, list[float]]:
        if not self._is_exact:
            values, residuals, is_done = conjugate_gradients(
                self._free, b, self._inverse, self._estimate, self._tol, self._max_iter
            )
            if is_done and (self.bp_variance is None or np.isfinite(self.bp_variance).all()):
                return values, residuals
            why = f"has not settled after {len(residuals)} iterations, at a residual of"
            self._give_up(f"{why} {residuals[-1]:.3g}", residuals)
        values = self._inverse(b)
        return values, [residual(self._free, b, values)]


def _has_loops(free: Energy) -> bool:
    n_nodes, n_edges = len(free.nodes), len(free.first)
    if n_edges >= n_nodes:
        return n_edges > 0
    return bool(n_edges > n_nodes - 1 - components(n_nodes, free.first, free.second).max())


def _diagonal(free: Energy) -> Floats:
    diagonal = free.confidence.astype(np.float64)
    _add_to_ends(diagonal, free.first, free.second, free.coupling)
    return diagonal


@in_place_kernel
def _add_to_ends(sums: Floats, first: Ints, second: Ints, coupling: Floats) -> None:
    for edge in range(len(first)):
        sums[np.uint64(first[edge])] += coupling[edge]
        sums[np.uint64(second[edge])] += coupling[edge]


def _approximation(free: Energy, diagonal: Floats) -> Approximation:
    """Return Jacobi's, which is cheap, if the confidences are high, and else elimination's."""
    is_weak = diagonal.sum() > _WEAK_PULL * len(diagonal) * free.confidence
    if np.count_nonzero(is_weak) > 1:  # a single weak node, such as a root, slows nothing down
        return approximate_inverse(free)
    return partial(np.multiply, 1 / diagonal)
