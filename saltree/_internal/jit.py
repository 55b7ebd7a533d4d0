"""The one way in which saltree compiles its loops."""

import logging
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import is_jitted
from numpy.typing import DTypeLike

from saltree._internal.types import Array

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
    function.__qualname__ += _imported_kernels(function)
    try:
        return cast(Function, numba.njit(function, cache=True, **options))
    except RuntimeError:  # no writable cache folder
        return cast(Function, numba.njit(function, **options))


def _imported_kernels(function: Function) -> str:
    """Return a name for the code that a kernel may call in other files.

    numba's cache watches only a kernel's own file and name, and would outlive an upgrade of those.
    """
    kernels = [each for each in function.__globals__.values() if is_jitted(each)]
    files = {each.py_func.__code__.co_filename for each in kernels}
    files.discard(function.__code__.co_filename)
    return "".join(f"_{zlib.crc32(Path(file).read_bytes()):x}" for file in sorted(files))


class _FirstCompilation(event.Listener):  # type: ignore[misc]
    """Says why the first call is slow."""

    has_spoken = False

    def on_start(self, compilation: Any) -> None:
        module = compilation.data["dispatcher"].py_func.__module__ or ""
        if module.startswith("saltree.") and not self.has_spoken:
            self.has_spoken = True
            logging.getLogger("saltree").warning(
                "saltree: compiling kernels; this takes some seconds, and later runs reuse them"
            )

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _FirstCompilation())


def frozen(array: Array, dtype: DTypeLike | None = None) -> Array:
    """Return a read-only view in C order. A kernel compiles anew for each other kind of array."""
    view = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view
