"""NumPy's .npy files."""

from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import numpy as np

from saltree._internal.types import Array
from saltree.errors import ImageError
from saltree.image.decode.sources import check_values

NPY = ".npy"


def starts_as_npy(stream: IO[bytes]) -> bool:
    return stream.read(6) == b"\x93NUMPY"


def read_npy(stream: IO[bytes]) -> Array:
    """Read an array of numbers. Pickled objects are refused, since loading them runs code."""
    shape, dtype = _header(stream)
    if dtype.kind not in "biuf":
        raise ImageError(f"expected an array of real numbers; it holds {dtype}")
    check_values(shape)
    stream.seek(0)
    return np.asarray(np.load(stream, allow_pickle=False))


def holds_channels(path: Path) -> bool:
    """Whether a file is a .npy of numbers on three axes, and so no table or list."""
    if path.suffix.lower() == NPY and path.is_file():
        # A damaged header fails in Python's own parser, which raises all kinds.
        with suppress(Exception), path.open("rb") as stream:
            shape, dtype = _header(stream)
            return len(shape) == 3 and dtype.kind in "biuf"
    return False


def _header(stream: IO[bytes]) -> tuple[tuple[int, ...], np.dtype[Any]]:
    npy: Any = np.lib.format
    stream.seek(0)
    is_first = npy.read_magic(stream) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0)(stream)
    return shape, dtype
