"""The one way in which saltree compiles its loops."""

import logging
import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys
from numba.extending import is_jitted
from numpy.typing import DTypeLike

from saltree._internal.types import Array

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a loop over arrays, with exact float arithmetic."""
    return _compile(function)


def in_place_kernel(function: Function) -> Function:
    """Compile a loop that makes no array, and so need not count the references to any."""
    return _compile(function, _nrt=False)


def summing_kernel(function: Function) -> Function:
    """Compile a loop whose float sums may be reordered, which lets them use SIMD."""
    return _compile(function, fastmath={"reassoc", "contract", "nsz"})


def _compile(function: Function, **options: Any) -> Function:
    # Never parallel=True: numba's thread pool can abort a process that forks or uses threads.
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    # This names the kernel's cache files. "_checked" keeps them apart from those without checksums.
    function.__qualname__ += _imported_kernels(function) + "_checked"
    compiled = numba.njit(function, **options)
    if is_jitted(compiled):  # not under NUMBA_DISABLE_JIT
        with suppress(RuntimeError, OSError):  # no writable cache folder
            compiled._cache = _OptionalCache(function)
    return cast(Function, compiled)


class _OptionalCache(FunctionCache):  # type: ignore[misc]
    """numba's cache, for which a damaged file or a full disk costs only the time to compile."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self._cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import its whole compiler, and SciPy with it, which takes a third of a
        # short run. Machine code needs only the runtime.
        rtsys.initialize(context)
        try:
            return self._load_overload(signature, context)
        except Exception:  # damaged pickles raise anything
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Takes a damaged file for a missing one, which the next save then replaces."""

    def _load_index(self) -> Any:
        try:
            return super()._load_index()
        except Exception:
            return {}

    def save(self, key: Any, data: Any) -> None:
        # Damaged machine code would crash the process, so it gets a checksum. After a full disk the
        # index may point to the file of an older source, so each file holds its source and key.
        contents = self._dump((self._source_stamp, key, data))
        super().save(key, (zlib.crc32(contents), contents))

    def load(self, key: Any) -> Any:
        checksum, contents = super().load(key) or (None, b"")
        if zlib.crc32(contents) != checksum:
            return None
        stamp, saved_key, data = pickle.loads(contents)
        return data if (stamp, saved_key) == (self._source_stamp, key) else None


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
