"""Solving sparse, symmetric, positive definite systems."""

from collections.abc import Callable
from typing import Any

from saltree._internal.types import Floats


def factors(matrix: Any) -> Any:
    """Return SuperLU's factors of a matrix in CSC form. Rows and columns are permuted alike."""
    from scipy.sparse.linalg import splu

    # Such a matrix needs no pivoting, so its factors keep their sparsest order.
    return splu(matrix, "MMD_AT_PLUS_A", 0.0, options={"SymmetricMode": True})


def factorize(matrix: Any) -> Callable[[Floats], Floats]:
    """Return a function that solves ``matrix @ x = b``, for a matrix in CSC form."""
    solver: Callable[[Floats], Floats] = factors(matrix).solve
    return solver
