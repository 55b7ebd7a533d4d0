"""Solving sparse, symmetric, positive definite systems."""

from typing import Any


def factors(matrix: Any) -> Any:
    """Return SuperLU's factors of a matrix in CSC form. Rows and columns are permuted alike."""
    from scipy.sparse.linalg import splu

    # Such a matrix needs no pivoting, so its factors keep their sparsest order.
    return splu(matrix, "MMD_AT_PLUS_A", 0.0, options={"SymmetricMode": True})
