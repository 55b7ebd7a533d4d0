"""The samples of a picture, H x W x C of any depth: their range, their alpha, and their rows."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
from PIL import Image

from saltree._internal.types import Array, Bytes, Ints
from saltree.errors import ImageError

_FULL_RANGE = {"b": 1, "f": 1, "u1": 255, "u2": 65535}
_PIXELS_PER_BAND = 1 << 19
_SAMPLE_SIDE = 140


class Tones:
    """A plane of bytes, with a histogram that all steps share."""

    def __init__(self, pixels: Bytes) -> None:
        self.pixels = pixels

    @cached_property
    def counts(self) -> Ints:
        """How many pixels have each of the 256 tones."""
        return np.array(Image.fromarray(self.pixels).histogram())


def bands(shape: tuple[int, ...]) -> list[slice]:
    """Split the rows, so that the temporary arrays of a large picture stay small."""
    step = max(1, _PIXELS_PER_BAND // math.prod(shape[1:2]))
    return [slice(top, top + step) for top in range(0, shape[0], step)]


def in_bands(shape: tuple[int, ...], make: Callable[[slice], Array]) -> Array:
    """Return the array whose rows `make` gives, a band at a time."""
    first, *others = bands(shape)
    made = make(first)
    if not others:
        return np.require(made, None, ["C", "W"])
    whole = np.empty((shape[0], *made.shape[1:]), made.dtype)
    whole[first] = made
    for rows in others:
        whole[rows] = make(rows)
    return whole


def spread_sample(samples: Array) -> Array:
    """Return evenly spread pixels, about 140 x 140 of them."""
    stride = math.ceil(math.sqrt(math.prod(samples.shape[:2])) / _SAMPLE_SIDE)
    return samples[::stride, ::stride]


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
    tones, gain = np.empty(samples.shape, np.uint8), 255 / full_range(samples)
    for rows in bands(samples.shape):
        scaled = np.multiply(samples[rows], gain, dtype=np.float32)
        tones[rows] = np.rint(scaled, out=scaled)
    return tones


def split_alpha(samples: Array) -> tuple[Array, Array | None]:
    if samples.shape[2] in (2, 4):
        return samples[..., :-1], samples[..., -1]
    return samples, None


def three_channels(colors: Array) -> Array:
    return colors if colors.shape[2] == 3 else colors.repeat(3, axis=2)
