"""The range of tones that a picture uses, and its stretch, as `Picture.exposure` states it."""

from typing import NamedTuple

import numpy as np

from saltree._internal.jit import frozen, in_place_kernel
from saltree._internal.types import Array, Bytes, Floats
from saltree.image.samples import eight_bits, full_range, split_alpha, spread_sample

#: Tones are counted in 16 bits, so that one picture gets the same stretch in every type.
WHITE = 65535
_BYTE_STEP = WHITE // 255
#: The depths that cameras and scanners store in the low end of 16 bits.
_DEPTHS = (8, 10, 12, 14, 16)
#: This share of the tones at each end are outliers, if they lie so far beyond the others' range.
_OUTLIERS, _FAR = 0.005, 0.25
#: With transparency, the share of white that the brightest tone gets, to stay apart from it.
_BELOW_WHITE = 0.8
_CELL = 4
# A picture is flat unless some edge exceeds this share of its brightest tone or a quarter of its
# range, so many times its noise, and so many steps of its tones.
_LEAST_EDGE, _LEAST_NOISES, _LEAST_STEPS = 1 / 16, 2.5, 5


class Exposure(NamedTuple):
    """The tones that become black and white, on a scale of 0 to 65535."""

    black: int = 0
    white: int = WHITE

    def apply(self, samples: Array) -> Bytes:
        """Stretch the colors of H x W x C samples to 8 bits. Alpha keeps its meaning."""
        if self == Exposure() and samples.dtype != np.uint16:
            return eight_bits(samples)
        colors, alpha = split_alpha(samples)
        values, step = (colors, _BYTE_STEP) if colors.dtype == np.uint8 else (_deep(colors), 1)
        tones = np.empty(colors.shape, np.uint8)
        terms = np.array([step, self.black, 255 / (self.white - self.black)], np.float32)
        _stretch(frozen(values).ravel(), terms[0], terms[1], terms[2], tones.ravel())
        return tones if alpha is None else np.dstack([tones, eight_bits(alpha)])


class UsedRange(NamedTuple):
    """What follows from the one estimate of a picture's darkest and brightest tone."""

    #: Takes them to black and white, for a map. A flat picture has none.
    stretch: Exposure
    #: Takes the least bit depth that holds them to 8 bits, for a cut-out.
    depth: Exposure


def used_range(samples: Array) -> UsedRange:
    """Estimate the range of H x W x C samples from evenly spread, visible pixels."""
    values = _deep(spread_sample(samples).transpose(2, 0, 1).copy())
    planes, is_clear = values.astype(np.float32), np.False_
    if len(planes) in (2, 4):
        planes, is_clear = planes[:-1], planes[-1] < planes[-1].max() / 2
        planes[:, is_clear] = np.median(planes[:, ~is_clear], axis=1, keepdims=True)
    # An 8-bit picture that was widened to 16 bits still has only multiples of 257.
    step = 1 if (values % _BYTE_STEP).any() else _BYTE_STEP
    is_deep = full_range(samples) == WHITE and step == 1
    low, high, brightest = _ends(planes, is_deep)
    depth = Exposure(0, next(2**n - 1 for n in _DEPTHS if brightest < 2**n) if is_deep else WHITE)
    if not _has_edge(planes.clip(low, high, out=planes), step):
        return UsedRange(Exposure(), depth)
    if is_clear.any():
        high = min(WHITE, low + (high - low) / _BELOW_WHITE)
    return UsedRange(Exposure(round(low), round(high)), depth)


def _deep(samples: Array) -> Array:
    if samples.dtype.kind == "f":
        return np.asarray(np.rint(np.multiply(samples, WHITE, dtype=np.float32)), np.uint16)
    step = WHITE // full_range(samples)
    return np.asarray(samples if step == 1 else samples * np.uint16(step), np.uint16)


def _ends(planes: Floats, is_deep: bool) -> tuple[float, float, float]:
    """Return the darkest and brightest tone but for outliers, and the brightest with them.

    A tone that fills a block of 2 x 2 samples counts. One that a gap parts from those is a
    sensor's fault, such as a hot pixel or a saturated column, and never counts.
    """
    highs, lows = (each(planes[:, 1:], planes[:, :-1]) for each in (np.maximum, np.minimum))
    low = np.maximum(highs[..., 1:], highs[..., :-1]).min(initial=WHITE)
    filled = np.minimum(lows[..., 1:], lows[..., :-1])
    # In deep data, pure white marks a fault of any size, unless it is the ground.
    is_marker = is_deep and 2 * np.count_nonzero(filled == WHITE) < filled.size
    high = (filled[filled < WHITE] if is_marker else filled).max(initial=0)
    if low >= high:  # nothing but thin lines on one tone, which are then the picture
        low, high = planes.min(), planes.max()
    tones = np.sort(np.append(planes[:, ::2, ::2], [low, high]))
    first, last = -_last_before_gap(-high, -low, -tones[::-1]), _last_before_gap(low, high, tones)
    tones = tones[(tones >= first) & (tones <= last)]
    outliers = int(_OUTLIERS * len(tones))
    low, high = min(low, tones[outliers]), max(high, tones[-1 - outliers])
    near = tones[np.abs(2 * tones - low - high) <= (1 + 2 * _FAR) * (high - low)]
    return float(near[0]), float(near[-1]), float(tones[-1])


def _last_before_gap(low: float, high: float, ascending: Floats) -> float:
    """Return the last tone, from `high` on, before a gap as wide as all from `low` to it."""
    tones = np.append(ascending[ascending >= high], np.inf)
    return float(tones[np.argmax(np.diff(tones) > tones[:-1] - low)])


def _has_edge(planes: Floats, step: int) -> bool:
    """Whether some cells that lie two apart differ by clearly more than noise.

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
    noise = np.abs(np.diff(planes)).sum() / planes.size
    slope = min(_LEAST_EDGE * planes.max(), np.ptp(planes) / 4)
    least = max(slope, _LEAST_NOISES * noise, _LEAST_STEPS * step)
    return bool(edge / (tall * wide) > least)


@in_place_kernel
def _stretch(
    values: Array, step: np.float32, black: np.float32, gain: np.float32, tones: Bytes
) -> None:
    for k in range(len(values)):
        tone = (np.float32(values[k]) * step - black) * gain + np.float32(0.5)
        tones[k] = np.int32(min(max(tone, np.float32(0)), np.float32(255)))
