"""The one way in which saltree compiles its loops."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import DTypeLike

from saltree._types import Array

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a loop over arrays, with exact float arithmetic."""
    return _compile(function)


def summing_kernel(function: Function) -> Function:
    """Compile a loop whose float sums may be reordered, which lets them use SIMD."""
    return _compile(function, fastmath={"reassoc", "contract", "nsz"})


def _compile(function: Function, **options: Any) -> Function:
    # Never parallel=True: numba's thread pool can abort a process that forks or uses threads.
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(function, cache=True, **options))
    except RuntimeError:  # no writable cache folder
        return cast(Function, numba.njit(function, **options))


def frozen(array: Array, dtype: DTypeLike | None = None) -> Array:
    """Return a read-only view in C order. A kernel compiles anew for each other kind of array."""
    view = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view
