"""The exact factorization J = L D L', and the variances that follow from it."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from saltree._internal.jit import kernel
from saltree._internal.numerics import factors
from saltree._internal.types import Array, Floats, Ints
from saltree.inference.energy import Energy


class Factors(NamedTuple):
    """L and D, with the nodes in the order of their elimination."""

    order: Ints
    start: Ints  # where each column begins in `rows` and `shares`
    rows: Array
    shares: Floats  # the entries of -L below its diagonal
    pivots: Floats  # D

    def solve(self, b: Floats) -> Floats:
        """Solve for a vector, or for all columns of a matrix, in the type of its numbers."""
        result = np.empty(b.shape, b.dtype)
        (_substitute if b.ndim == 1 else _substitute_columns)(*self, b, result)
        return result


def exact_factors(free: Energy) -> Factors:
    """Take SuperLU's factors, unless rounding has lost the confidences in J's diagonal."""
    with suppress(RuntimeError):  # a pivot of 0
        found = _from_superlu(factors(free.precision()))
        ones = found.solve(free.confidence.astype(np.float64))  # J times ones is the confidence
        if (np.abs(ones - 1) < 1e-9).all():
            return found
    return _without_subtraction(free)


def _from_superlu(found: Any) -> Factors:
    from scipy.sparse import tril

    lower = tril(found.L, -1, "csc")
    lower.sort_indices()
    columns = lower.indptr.astype(np.int64), lower.indices.astype(np.uint32), -lower.data
    return Factors(np.argsort(found.perm_c), *columns, found.U.diagonal())


def _without_subtraction(free: Energy) -> Factors:
    """Eliminate without subtracting. A well-conditioned system on these edges gives L's pattern."""
    n, ones = len(free.nodes), np.ones(len(free.first))
    benign = replace(free, confidence=np.full(n, 1e-9), coupling=ones)
    order, start, rows, _, _ = _from_superlu(factors(benign.precision()))
    low, high = np.sort(np.argsort(order)[np.array([free.first, free.second])], axis=0)
    places = np.searchsorted(np.arange(n).repeat(np.diff(start)) * n + rows, low * n + high)
    couplings = np.bincount(places, free.coupling * (low != high), len(rows) + 1)[:-1].astype(float)
    pivots = _eliminate(start, rows, couplings, free.confidence[order])
    return Factors(order, start, rows, couplings, pivots)


@kernel
def _eliminate(start: Ints, rows: Array, couplings: Floats, ground: Floats) -> Floats:
    """Turn the couplings into shares, and return the pivots. Only positive numbers are added."""
    pivots, column = np.empty(len(ground)), np.zeros(len(ground))
    for node in range(len(ground)):
        entries = range(start[node], start[node + 1])
        pivots[node] = ground[node]
        for entry in entries:
            column[rows[entry]] = couplings[entry]
            pivots[node] += couplings[entry]
        for entry in entries:
            k = rows[entry]
            couplings[entry] /= pivots[node]
            ground[k] += couplings[entry] * ground[node]
            for other in range(start[k], start[k + 1]):
                couplings[other] += couplings[entry] * column[rows[other]]
        for entry in entries:
            column[rows[entry]] = 0
    return pivots


@kernel
def _substitute(
    order: Ints, start: Ints, rows: Array, shares: Floats, pivots: Floats, b: Floats, result: Floats
) -> None:
    values = np.empty(len(b))
    for node in range(len(b)):
        values[node] = b[order[node]]
    for node in range(len(b)):
        own = values[node]
        for entry in range(np.uint64(start[node]), np.uint64(start[node + 1])):
            values[rows[entry]] += shares[entry] * own
    for node in range(len(b) - 1, -1, -1):
        own = values[node] / pivots[node]
        for entry in range(np.uint64(start[node]), np.uint64(start[node + 1])):
            own += shares[entry] * values[rows[entry]]
        values[node] = result[order[node]] = own


@kernel
def _substitute_columns(
    order: Ints, start: Ints, rows: Array, shares: Floats, pivots: Floats, b: Floats, result: Floats
) -> None:
    """Like `_substitute`, with all columns in one sweep. `select` smooths 16 at a time."""
    values, own = b[order], np.empty(b.shape[1], b.dtype)
    columns = range(len(own))
    for node in range(len(b)):
        for k in columns:
            own[k] = values[node, k]
        for entry in range(start[node], start[node + 1]):
            row, share = rows[entry], b.dtype.type(shares[entry])
            for k in columns:
                values[row, k] += share * own[k]
    for node in range(len(b) - 1, -1, -1):
        for k in columns:
            own[k] = values[node, k] / pivots[node]
        for entry in range(start[node], start[node + 1]):
            row, share = rows[entry], b.dtype.type(shares[entry])
            for k in columns:
                own[k] += share * values[row, k]
        for k in columns:
            values[node, k] = result[order[node], k] = own[k]


def exact_variances(free: Energy) -> Floats:
    """Return the diagonal of J's inverse, by computing only the entries that it depends on.

    K. Takahashi, J. Fagan and M.-S. Chen, "Formation of a sparse bus impedance matrix and its
    application to short circuit study", PICA 1973.
    """
    variances = np.empty(len(free.nodes))
    if len(variances):
        order, start, rows, shares, pivots = exact_factors(free)
        variances[order] = _inverse_diagonal(start.astype(np.uint64), rows, shares, pivots)
    return variances


@kernel
def _inverse_diagonal(start: Ints, rows: Ints, shares: Floats, pivots: Floats) -> Floats:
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
