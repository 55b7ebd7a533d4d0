"""Solving sparse, symmetric, positive definite systems."""

from collections.abc import Callable
from typing import Any

from saltree._internal.types import Floats


def factorize(matrix: Any) -> Callable[[Floats], Floats]:
    """Return a function that solves ``matrix @ x = b``, for a matrix in CSC form."""
    from scipy.sparse.linalg import splu

    # Such a matrix needs no pivoting, so its factors keep their sparsest order.
    factors = splu(matrix, "MMD_AT_PLUS_A", 0.0, options={"SymmetricMode": True})
    solver: Callable[[Floats], Floats] = factors.solve
    return solver
