"""The logistic function, sparse factors, and sums that do not depend on the number of threads."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from saltree._internal.types import Floats

_lock = threading.Lock()
_holders: list[Any] = []


@contextmanager
def one_thread(module: str) -> Iterator[None]:
    """Run BLAS and OpenMP on one thread, as loaded by importing `module`.

    Threads only slow saltree's small problems down, and their number would change the sums.
    """
    pools = _pools(module)
    # BLAS has one setting for the process, so it is restored only when the last caller leaves.
    with _lock:
        _holders.append(pools.select(user_api="blas").limit(limits=1))
    try:
        with pools.select(user_api="openmp").limit(limits=1):
            yield
    finally:
        with _lock:
            _holders.pop().restore_original_limits()


@cache
def _pools(module: str) -> Any:
    from threadpoolctl import ThreadpoolController

    import_module(module)
    return ThreadpoolController()


def logistic(log_odds: Floats) -> Floats:
    """Return 1 / (1 + exp(-log_odds)), in a form that cannot overflow."""
    return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2))


def squared_distances(points: Floats, others: Floats) -> Floats:
    """Return the squared distance of each of the points to each of the others."""
    own, theirs = (np.einsum("ij,ij->i", each, each) for each in (points, others))
    return np.asarray(np.maximum(own[:, None] - 2 * (points @ others.T) + theirs, 0))


def factors(matrix: Any) -> Any:
    """Return SuperLU's factors of a symmetric, positive definite matrix in CSC form.

    Rows and columns are permuted alike.
    """
    from scipy.sparse.linalg import splu

    # Such a matrix needs no pivoting, so its factors keep their sparsest order.
    return splu(matrix, "MMD_AT_PLUS_A", 0.0, options={"SymmetricMode": True})
