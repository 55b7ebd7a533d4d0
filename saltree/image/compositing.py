"""Samples of any depth as RGB, RGBA or gray, and the backdrop that shows through their alpha."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PIL import Image

from saltree._internal.jit import frozen
from saltree._internal.types import Array, Bytes, Floats
from saltree.image.bands import bands
from saltree.image.decode import Rows
from saltree.image.samples import Samples, eight_bits, full_range, split_alpha

# From this level up in all channels, a plain subject is too faint on white for some models.
_PALE = 204
_PLAIN_RANGE = 16
_MOST = 0.9


def backdrop_for(samples: Rows | Array) -> str:
    """Return "white", or "black" for a subject that would vanish on white.

    A pale card with something on it is no such subject: it fills its bounding box.
    """
    if not (samples.has_transparency if isinstance(samples, Rows) else samples.shape[2] in (2, 4)):
        return "white"
    height, width = samples.shape[:2]
    in_row, in_column = np.zeros(height, bool), np.zeros(width, bool)
    n_shown = n_colored = 0
    low, high = 255, 0
    for rows in bands(samples.shape):
        *colors, alpha = np.moveaxis(eight_bits(samples[rows]), 2, 0)
        shown = alpha > 127
        levels = np.min(colors, axis=0)[shown]
        n_shown += levels.size
        n_colored += int(np.count_nonzero(levels < _PALE))
        if n_colored > (1 - _MOST) * height * width:  # spares a photo the rest of the pass
            return "white"
        low, high = int(levels.min(initial=low)), int(levels.max(initial=high))
        in_row[rows] = shown.any(axis=1)
        in_column |= shown.any(axis=0)
    if n_shown in (0, height * width) or n_colored > (1 - _MOST) * n_shown:
        return "white"
    is_card = high - low > _PLAIN_RANGE and n_shown > _MOST * in_row.sum() * in_column.sum()
    return "white" if is_card else "black"


def as_rgb(samples: Samples, backdrop: str) -> Bytes:
    if isinstance(samples, np.ndarray) and samples.dtype == np.uint8 and samples.shape[2] == 3:
        return frozen(samples)  # the caller's own memory
    return in_bands(samples, partial(laid_over, backdrop))


def as_rgba(samples: Samples) -> Bytes:
    return in_bands(samples, _with_alpha)


def as_gray(samples: Samples) -> Floats:
    """Return the mean of the colors in 0-1, laid over black."""
    return in_bands(samples, _gray)


def in_bands(samples: Samples, convert: Callable[[Array], Array]) -> Array:
    first, *others = bands(samples.shape)
    converted = convert(samples[first])
    if not others:
        return np.require(converted, None, ["C", "W"])
    whole = np.empty((samples.shape[0], *converted.shape[1:]), converted.dtype)
    whole[first] = converted
    for rows in others:
        whole[rows] = convert(samples[rows])
    return whole


def laid_over(backdrop: str, samples: Array) -> Bytes:
    color, alpha = split_alpha(eight_bits(samples))
    if alpha is None:
        return _three_channels(color)
    canvas = Image.new("RGB", alpha.shape[::-1], backdrop)
    canvas.paste(Image.fromarray(_three_channels(color)), mask=Image.fromarray(alpha))
    return np.asarray(canvas)


def _with_alpha(samples: Array) -> Bytes:
    color, alpha = split_alpha(eight_bits(samples))
    opacity = np.full(color.shape[:2], 255, np.uint8) if alpha is None else alpha
    return np.dstack([_three_channels(color), opacity])


def _gray(samples: Array) -> Floats:
    color, alpha = split_alpha(samples)
    white = full_range(samples)
    gray: Floats = (color[..., 0] if color.shape[2] == 1 else color.mean(axis=2)) / white
    if alpha is not None:
        gray = gray * (alpha / white)
    return gray.astype(np.float64, copy=False)


def _three_channels(color: Bytes) -> Bytes:
    return color if color.shape[2] == 3 else color.repeat(3, axis=2)
