"""The one place where photos enter: in their own colors, and at the bit depth that they use."""

import numpy as np

from saltree._internal.types import Array, Bytes
from saltree.image import ImageLike
from saltree.image.bands import bands
from saltree.image.compositing import as_rgb, as_rgba, backdrop_for, in_bands
from saltree.image.decode import Rows
from saltree.image.exposure import WHITE, Exposure
from saltree.image.layered import LayeredImage, finest_samples
from saltree.image.read import color_samples
from saltree.image.samples import Samples, full_range, split_alpha

#: The depths that cameras and scanners store in the low end of 16 bits.
_DEPTHS = (8, 10, 12, 14)
#: None of those reaches this share of white.
_DARK = 0.26


def photo_rgb(image: ImageLike, transparency: bool | None) -> Bytes:
    """Like `read_image`, but 12-bit data in uint16 is not taken for a nearly black picture."""
    samples = _samples(image, transparency)
    return as_rgb(samples, backdrop_for(samples))


def photo_rgba(image: ImageLike, transparency: bool | None) -> Bytes:
    """The same for `read_rgba`."""
    return as_rgba(_samples(image, transparency))


def _samples(image: ImageLike, transparency: bool | None) -> Rows | Array:
    samples = color_samples(image, transparency)[0]
    deep: Samples | None = samples.deep if isinstance(samples, Rows) else samples
    if isinstance(image, LayeredImage):
        deep = finest_samples(image)
    # The decoded colors decide whether it looks dark, since a color profile may brighten them.
    if deep is None or full_range(deep[:1]) != WHITE or not _is_dark(samples):
        return samples
    white = _used_white(deep)
    return samples if white == WHITE else in_bands(deep, Exposure(0, white).apply)


def _is_dark(samples: Samples) -> bool:
    parts = (samples[rows] for rows in bands(samples.shape))
    return all(_shown(part).max(initial=0) <= _DARK * full_range(part) for part in parts)


def _used_white(samples: Samples) -> int:
    """Return the white of the least depth that holds all colors of some uint16 samples."""
    brightest, is_widened = 0, True
    for rows in bands(samples.shape):
        colors = _shown(samples[rows])
        brightest = max(brightest, int(colors.max(initial=0)))
        is_widened = is_widened and not np.any(colors % (WHITE // 255))
    if is_widened:  # an 8-bit picture that was brought to 16 bits, and is truly dark
        return WHITE
    return next((2**bits - 1 for bits in _DEPTHS if brightest < 2**bits), WHITE)


def _shown(samples: Array) -> Array:
    colors, alpha = split_alpha(samples)
    return colors if alpha is None else colors[alpha > 0]
