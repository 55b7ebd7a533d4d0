"""Which of a source's channels are colors, alpha or data, and the colors that stand for data."""

import numpy as np

from saltree._internal.types import Array, Bools
from saltree.errors import ImageError
from saltree.image.alpha import is_transparency
from saltree.image.decode import checked
from saltree.image.decode.decoded import Decoded, Rows
from saltree.image.decode.profiles import convert_to_srgb
from saltree.image.decode.sources import check_size
from saltree.image.layers import with_unknown
from saltree.image.samples import bands, full_range, in_bands, split_alpha, spread_sample

_HIGHEST_FILLER = -999


def sort_channels(decoded: Decoded, transparency: bool | None) -> tuple[Array, Array | None]:
    """Return a picture's colors and alpha, and all of its channels if it has others."""
    if decoded.channels == "pages" and transparency is False:
        decoded = decoded._replace(channels="data")
    values = decoded.values
    if isinstance(values, Rows):
        has_alpha_channel = values.picture.mode in ("LA", "RGBA")
        values = in_bands(values.shape, values.__getitem__)
        if not has_alpha_channel:  # a transparent entry of a palette holds no data
            return values, None
    if _is_data(values, decoded, transparency):
        values = with_unknown(values, decoded.is_unknown)
        return _color_view(values), values
    return _colors(values, decoded), None


def _is_data(values: Array, decoded: Decoded, transparency: bool | None) -> bool:
    if decoded.channels == "array":
        if values.ndim != 3 or not values.size or values.dtype.kind not in "biuf":
            return False
        _check_channels_last(values.shape)
    if decoded.channels == "pages":
        return False  # `Decoded.tones` refuses them, and names both readings
    if values.shape[2] not in (2, 4):
        return decoded.channels == "data" or values.shape[2] > 4
    if transparency is not None or decoded.channels == "data":
        return not transparency
    is_declared = decoded.channels == "colors"
    is_alpha = is_transparency(values, is_declared=is_declared)
    if is_declared and not is_alpha:
        raise ImageError(
            "its alpha channel would erase the picture, and may hold other data; pass "
            "transparency=False to keep it as a channel, or transparency=True to apply it"
        )
    return not is_alpha


def _check_channels_last(shape: tuple[int, ...]) -> None:
    height, width, count = shape
    if count > 4 and (height <= 4 or 2 * height <= min(width, count)):
        raise ImageError(
            f"an image is H x W x C; got shape {shape}, in which channels seem to come "
            "first, so use np.moveaxis(image, 0, -1). Volumes are not supported"
        )
    check_size(height, width)


def _colors(values: Array, decoded: Decoded) -> Array:
    """Return straight sRGB samples. Those of a file are changed in place."""
    if values.itemsize > 1 and np.any(decoded.is_unknown):  # a byte's 0 or 255 is also a color
        values, marked = np.atleast_3d(values.copy(), decoded.is_unknown)
        is_unknown = np.asarray(marked.all(axis=2) | np.isnan(values).any(axis=2))
        values[is_unknown] = _typical(values, spread_sample(~is_unknown)[..., None])
    if decoded.channels != "array" and values.dtype.kind == "i" and 0 < values.max() < 256:
        raise ImageError(f"{values.dtype} pixels have no known range; use uint8 or uint16")
    samples = checked(decoded._replace(values=values).tones())[:]
    colors, alpha = split_alpha(samples)
    if alpha is not None and decoded.is_premultiplied:
        white = full_range(samples)
        for rows in bands(samples.shape):
            opacity = np.maximum(alpha[rows, :, None] / white, 1e-9)
            colors[rows] = np.minimum(colors[rows] / opacity, white)
    if decoded.profile:
        convert_to_srgb(colors, decoded.profile)
    return samples


def _color_view(channels: Array) -> Array:
    """Show the first three channels as RGB, or the first of two as gray.

    Bytes, and floats in 0-1, keep their brightness. Other values are scaled together, so that the
    largest is white and 0, or the lowest if that is less, is black. An unknown value shows as
    its channel's median, so that it does not stand out.
    """
    shown = channels[..., : 3 if channels.shape[2] > 2 else 1]
    if shown.dtype == np.uint8:
        return shown
    low, high = _measured_range(shown)
    black = min(low, 0.0)
    span = max(high - black, 1.0)

    def is_known(values: Array) -> Bools:
        return (values >= low) & (values <= high)

    typical = _typical(shown, is_known(spread_sample(shown)))
    is_float = shown.dtype.kind == "f"

    def scaled(rows: slice) -> Array:
        band = shown[rows].astype(np.promote_types(shown.dtype, np.float32))
        if not low <= band.min() <= band.max() <= high:
            band = np.where(is_known(band), band, typical)
        band -= black
        band /= span
        # Whole numbers become uint16, whose bit depth is then found in spite of a hot pixel.
        return band.astype(np.float32) if is_float else np.rint(band * 65535).astype(np.uint16)

    return in_bands(shown.shape, scaled)


def _typical(values: Array, is_known: Bools) -> Array:
    """Return the median of each channel, over the known values of its `spread_sample`."""
    sample = spread_sample(values)
    is_known = np.broadcast_to(is_known, sample.shape)
    known = (sample[..., k][is_known[..., k]] for k in range(sample.shape[2]))
    return np.array([np.median(each) if each.size else 0 for each in known])


def _measured_range(values: Array) -> tuple[float, float]:
    """Return the lowest and highest value, but for a filler such as -9999 or 1e20.

    A filler is one value far from all others. An object can be of one value too, so a filler is
    either -999 or less, or so high that all others would be black beside it.
    """
    low, high = _range_between(values, -np.inf, np.inf)
    least, most = _range_between(spread_sample(values), low, high)
    span = most - least
    above = low if low <= _HIGHEST_FILLER and least - low > span / 4 > 0 else -np.inf
    below = high if high > 1 and high - most > 255 * span > 0 else np.inf
    has_filler = above == low or below == high
    return _range_between(values, above, below) if has_filler else (low, high)


def _range_between(values: Array, above: float, below: float) -> tuple[float, float]:
    low, high = np.inf, -np.inf
    for rows in bands(values.shape):
        band = np.ascontiguousarray(values[rows])
        if not above < band.min() <= band.max() < below:
            band = band[(band > above) & (band < below)]
        if band.size:
            low, high = min(low, float(band.min())), max(high, float(band.max()))
    return low, high
