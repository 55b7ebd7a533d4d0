"""Finding and stretching the levels that a picture uses, by docs/reference/inputs.md."""

import math
from typing import NamedTuple

import numpy as np

from saltree._internal.jit import frozen, in_place_kernel
from saltree._internal.types import Array, Bytes, Floats
from saltree.image.bands import bands
from saltree.image.samples import Samples, eight_bits, full_range, split_alpha

#: Levels are counted in 16 bits, so that one picture gets the same stretch in every type.
WHITE = 65535
_BYTE_STEP = WHITE // 255

_SAMPLE_SIZE = 140
#: The share of the values at each end that may be stray, if they lie past this share of the rest.
_STRAY, _REACH = 0.005, 0.25
#: The stretched range is at least the brightest level divided by this.
_MAX_GAIN = 6
#: With transparency, the level that the brightest gets, to stay apart from the white behind it.
_BELOW_WHITE = 0.8
_CELL = 4
# A picture is flat unless some edge exceeds this share of its brightest level, so many times its
# noise, and so many steps of its levels.
_LEAST_EDGE, _LEAST_NOISES, _LEAST_STEPS = 1 / 16, 2.5, 5


class Exposure(NamedTuple):
    """The levels that become black and white, on a scale of 0 to 65535."""

    black: int = 0
    white: int = WHITE

    def apply(self, samples: Array) -> Bytes:
        """Stretch the colors of H x W x C samples to 8 bits. Alpha keeps its meaning."""
        if self == Exposure():
            return eight_bits(samples)
        colors, alpha = split_alpha(samples)
        values, step = (colors, _BYTE_STEP) if colors.dtype == np.uint8 else (_deep(colors), 1)
        levels = np.empty(colors.shape, np.uint8)
        terms = np.array([step, self.black, 255 / (self.white - self.black)], np.float32)
        _stretch(frozen(values).ravel(), terms[0], terms[1], terms[2], levels.ravel())
        return levels if alpha is None else np.dstack([levels, eight_bits(alpha)])


def find_exposure(samples: Samples) -> Exposure:
    """Return the stretch of a picture's darkest to brightest level, or none if it is flat."""
    planes, step, is_see_through = _sample(samples)
    low, high = _ends(planes)
    edge, noise = _edge_and_noise(planes.clip(low, high, out=planes))
    if edge <= max(_LEAST_EDGE * high, _LEAST_NOISES * noise, _LEAST_STEPS * step):
        return Exposure()
    spare = max(0.0, high / _MAX_GAIN - (high - low)) / 2
    black, white = max(0.0, low - spare), high + spare
    if is_see_through:
        white = max(white, min(WHITE, black + (white - black) / _BELOW_WHITE))
    return Exposure(round(black), round(white))


def used_range(samples: Samples) -> float:
    """Return the share of its type's range that a picture spans."""
    low, high = _ends(_sample(samples)[0])
    return (high - low) / WHITE


def _deep(samples: Array) -> Array:
    if samples.dtype.kind == "f":
        return np.asarray(np.rint(np.multiply(samples, WHITE, dtype=np.float32)), np.uint16)
    return np.asarray(np.multiply(samples, WHITE // full_range(samples), dtype=np.uint16))


def _sample(samples: Samples) -> tuple[Floats, float, bool]:
    """Return evenly spread pixels as planes, the step of their levels, and whether any is clear."""
    stride = math.ceil(math.sqrt(math.prod(samples.shape[:2])) / _SAMPLE_SIZE)
    taken = [
        samples[rows][-rows.start % stride :: stride, ::stride].transpose(2, 0, 1).copy()
        for rows in bands(samples.shape)
    ]
    values = _deep(np.concatenate(taken, axis=1))
    planes, step = values.astype(np.float32), 1 if (values % _BYTE_STEP).any() else _BYTE_STEP
    if len(planes) % 2:
        return planes, step, False
    planes, is_clear = planes[:-1], planes[-1] < planes[-1].max() / 2
    if not is_clear.any():
        return planes, step, False
    planes[:, is_clear] = np.median(planes[:, ~is_clear], axis=1, keepdims=True)
    return planes, step, True


def _ends(planes: Floats) -> tuple[float, float]:
    """Pass over stray pixels, but not over a small object: a level that fills a block of 2 x 2."""
    ordered, stray = np.sort(planes[:, ::2, ::2], axis=None), int(_STRAY * planes.size / 4)
    darkest, brightest = _block_ends(planes)
    low, high = min(ordered[stray], darkest), max(ordered[-1 - stray], brightest)
    reach = _REACH * (high - low)
    near = ordered[ordered.searchsorted(low - reach) : ordered.searchsorted(high + reach, "right")]
    return float(min(low, near[0])), float(max(high, near[-1]))


def _block_ends(planes: Floats) -> tuple[float, float]:
    highs, lows = (each(planes[:, 1:], planes[:, :-1]) for each in (np.maximum, np.minimum))
    return (
        np.maximum(highs[..., 1:], highs[..., :-1]).min(initial=WHITE),
        np.minimum(lows[..., 1:], lows[..., :-1]).max(initial=0),
    )


def _edge_and_noise(planes: Floats) -> tuple[float, float]:
    """Return the largest step between cells that lie two apart, and the mean between pixels.

    The means of cells shed noise, and a gentle slope hardly changes over so short a way.
    """
    height, width = planes.shape[1:]
    tall, wide = min(_CELL, height), min(_CELL, width)
    planes = planes[:, : height // tall * tall, : width // wide * wide]
    rows = sum((planes[:, k::tall] for k in range(1, tall)), planes[:, ::tall])
    cells = sum((rows[..., k::wide] for k in range(1, wide)), rows[..., ::wide])
    edge = max(
        np.abs(cells - cells.take((np.arange(cells.shape[axis]) - 2).clip(0), axis)).max()
        for axis in (1, 2)
    )
    return float(edge) / (tall * wide), float(np.abs(np.diff(planes)).sum()) / planes.size


@in_place_kernel
def _stretch(
    values: Array, step: np.float32, black: np.float32, gain: np.float32, levels: Bytes
) -> None:
    for k in range(len(values)):
        level = (np.float32(values[k]) * step - black) * gain + np.float32(0.5)
        levels[k] = np.int32(min(max(level, np.float32(0)), np.float32(255)))
