"""Exact variances by selected inversion: only those entries of the inverse that its diagonal needs.

K. Takahashi, J. Fagan and M.-S. Chen, "Formation of a sparse bus impedance matrix and its
application to short circuit study", PICA 1973.
"""

import numpy as np

from saltree._internal.jit import kernel
from saltree._internal.types import Floats, Ints
from saltree.inference.quadratic import Energy
from saltree.inference.solvers.factors import exact_factors


def exact_variances(free: Energy) -> Floats:
    variances = np.empty(len(free.nodes))
    if len(variances):
        order, start, rows, shares, pivots = exact_factors(free)
        variances[order] = _diagonal(start.astype(np.uint64), rows, shares, pivots)
    return variances


@kernel
def _diagonal(start: Ints, rows: Ints, shares: Floats, pivots: Floats) -> Floats:
    """Fill the inverse of L D L' where L has entries, from the last column to the first."""
    n = len(pivots)
    inverse, diagonal = np.empty(len(shares)), np.empty(n)
    column, sums = np.zeros(n), np.zeros(n)
    for node in range(n - 1, -1, -1):
        entries = range(start[node], start[node + 1])
        for entry in entries:
            column[rows[entry]], sums[rows[entry]] = shares[entry], 0
        for entry in entries:
            k = rows[entry]
            total = diagonal[k] * shares[entry]
            for other in range(start[k], start[k + 1]):  # rows that the column lacks add 0
                total += inverse[other] * column[rows[other]]
                sums[rows[other]] += inverse[other] * shares[entry]
            sums[k] += total
        diagonal[node] = 1 / pivots[node]
        for entry in entries:
            inverse[entry], column[rows[entry]] = sums[rows[entry]], 0
            diagonal[node] += inverse[entry] * shares[entry]
    return diagonal
