"""Keeping native libraries to one thread."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import Any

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
