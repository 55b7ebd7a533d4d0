"""The samples of a picture, H x W x C of any depth: their range, and their alpha."""

from typing import Protocol

import numpy as np

from saltree._internal.types import Array, Bytes
from saltree.errors import ImageError

_FULL_RANGE = {"b": 1, "f": 1, "u1": 255, "u2": 65535}


class Samples(Protocol):
    """An array, or a picture that gives a band of its rows as one."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, rows: slice, /) -> Array: ...


def full_range(samples: Array) -> int:
    """Return the value that stands for white."""
    kind = samples.dtype.kind
    white = _FULL_RANGE.get(f"u{samples.itemsize}" if kind == "u" else kind)
    if white is None:
        raise ImageError(
            f"{samples.dtype} pixels have no known range; use bool, uint8, uint16 or floats in 0-1"
        )
    return white


def eight_bits(samples: Array) -> Bytes:
    if samples.dtype == np.uint8:
        return samples
    scaled = np.multiply(samples, 255 / full_range(samples), dtype=np.float32)
    return np.asarray(np.rint(scaled, out=scaled), np.uint8)


def split_alpha(samples: Array) -> tuple[Array, Array | None]:
    if samples.shape[2] in (2, 4):
        return samples[..., :-1], samples[..., -1]
    return samples, None
