"""Exact variances by selected inversion: only those entries of the inverse that its diagonal needs.

K. Takahashi, J. Fagan and M.-S. Chen, "Formation of a sparse bus impedance matrix and its
application to short circuit study", PICA 1973.
"""

from contextlib import suppress
from typing import Any

import numpy as np

from saltree._internal.jit import kernel
from saltree._internal.sparse import factors
from saltree._internal.types import Floats, Ints
from saltree.errors import ConvergenceError
from saltree.inference.quadratic import Energy


def exact_factors(free: Energy) -> Any:
    """Return SuperLU's factors of J, unless rounding has lost the confidences in its diagonal."""
    with suppress(RuntimeError):  # a pivot of 0
        found = factors(free.precision())
        if np.abs(found.solve(free.confidence) - 1).max() < 1e-6:  # J times ones is the confidence
            return found
    raise ConvergenceError(
        "the confidences are too small beside the couplings for a direct solve or exact variances; "
        'method="auto" still finds the means'
    )


def exact_variances(free: Energy) -> Floats:
    from scipy.sparse import tril

    if not len(free.nodes):
        return np.empty(0)
    found = exact_factors(free)
    lower = tril(found.L, -1, "csc")
    rows, start = lower.indices.astype(np.uint32), lower.indptr.astype(np.uint64)
    return np.asarray(_diagonal(start, rows, lower.data, found.U.diagonal())[found.perm_c])


@kernel
def _diagonal(start: Ints, rows: Ints, lower: Floats, pivots: Floats) -> Floats:
    """Fill the inverse of L D L' where L has entries, from the last column to the first."""
    n = len(pivots)
    inverse, diagonal = np.empty(len(lower)), np.empty(n)
    column, sums = np.zeros(n), np.zeros(n)
    for node in range(n - 1, -1, -1):
        entries = range(start[node], start[node + 1])
        for entry in entries:
            column[rows[entry]], sums[rows[entry]] = lower[entry], 0
        for entry in entries:
            k = rows[entry]
            total = diagonal[k] * lower[entry]
            for other in range(start[k], start[k + 1]):  # rows that the column lacks add 0
                total += inverse[other] * column[rows[other]]
                sums[rows[other]] += inverse[other] * lower[entry]
            sums[k] += total
        diagonal[node] = 1 / pivots[node]
        for entry in entries:
            inverse[entry], column[rows[entry]] = -sums[rows[entry]], 0
            diagonal[node] -= inverse[entry] * lower[entry]
    return diagonal
