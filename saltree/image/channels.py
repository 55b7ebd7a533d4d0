"""Pictures whose channels are not just colors, and the colors that stand for them."""

from contextlib import suppress

import numpy as np
from PIL import Image

from saltree._internal.options import check_flag
from saltree._internal.types import Array, Bytes
from saltree.errors import ImageError
from saltree.image.array_files import is_npy, open_tiff, read_npy
from saltree.image.bands import bands
from saltree.image.decode import Rows, check_size, decode, explaining
from saltree.image.streams import FileLike, is_file, opened
from saltree.image.transparency import is_transparency


def sort_channels(
    image: FileLike | Image.Image | Array, transparency: bool | None
) -> tuple[Rows | Array, bool]:
    """Return a picture's samples, and whether they are channels of data and not colors."""
    if transparency is not None:
        check_flag("transparency", transparency)
    if isinstance(image, Image.Image):
        return _of_pillow(image, transparency)
    if not is_file(image):
        return _of_array(as_array(image), transparency)
    with explaining(), opened(image) as stream:
        if is_npy(stream):
            return _of_array(read_npy(stream), transparency)
        tiff = open_tiff(stream)
        if tiff is None:
            return _of_pillow(stream, transparency)
        if tiff.has_own_channels:
            planes = tiff.read()
            return planes, not (transparency and planes.shape[2] in (2, 4))
        if not tiff.is_colors:
            return _of_array(tiff.read(), transparency)
        samples = decode(stream, to_srgb=True)
        if tiff.may_have_alpha and not _has_alpha(samples, transparency):
            return tiff.read(), True
        if isinstance(samples, Rows) and samples.deep is not None and tiff.is_planar:
            with suppress(ImageError):  # without its codec, the high bytes must do
                samples.deep = tiff.read()  # Pillow cannot be made to give such low bytes
        return samples, False


def as_array(image: object) -> Array:
    if not hasattr(image, "__array__"):
        kind = type(image).__name__
        raise ImageError(f"expected a path, bytes, a file, a PIL image or an array; got {kind}")
    return np.asarray(image)


def _of_pillow(
    image: FileLike | Image.Image, transparency: bool | None
) -> tuple[Rows | Array, bool]:
    samples = decode(image, to_srgb=True)
    if not isinstance(samples, Rows) or not samples.has_alpha_channel:
        return samples, False
    if transparency is None and not is_transparency(samples, is_declared=True):
        raise ImageError(
            "its alpha channel would erase the picture, and may hold other data; pass "
            "transparency=False to keep it as a channel, or transparency=True to apply it"
        )
    return (samples, False) if transparency in (None, True) else (samples[:], True)


def _of_array(samples: Array, transparency: bool | None) -> tuple[Array, bool]:
    if samples.ndim != 3 or not samples.size or samples.dtype.kind not in "biuf":
        return samples, False
    height, width, count = samples.shape
    if count > 4 and (height <= 4 or 2 * height <= min(width, count)):
        raise ImageError(
            f"an image is H x W x C; got shape {samples.shape}, in which channels seem to come "
            "first, so use np.moveaxis(image, 0, -1)"
        )
    check_size(height, width)
    return samples, count > 4 or (count in (2, 4) and not _has_alpha(samples, transparency))


def _has_alpha(samples: Rows | Array, transparency: bool | None) -> bool:
    return is_transparency(samples, is_declared=False) if transparency is None else transparency


def color_view(channels: Array) -> Bytes:
    """Show the first three channels as RGB, or the first of two as gray. Unknown values are black.

    Bytes, and floats in 0-1, keep their brightness. Other values are scaled together, so that the
    largest is white and 0, or the lowest if that is less, is black.
    """
    shown = channels[..., : 3 if channels.shape[2] > 2 else 1]
    view = np.empty((*shown.shape[:2], 3), np.uint8)
    if shown.dtype == np.uint8:
        view[:] = shown
        return view
    low = high = 0.0
    for rows in bands(shown.shape):
        known = shown[rows][np.isfinite(shown[rows])]
        low, high = min(low, float(known.min(initial=0))), max(high, float(known.max(initial=0)))
    span = max(high - low, 1.0)
    for rows in bands(shown.shape):
        scaled = (shown[rows].astype(np.float64) - low) * (255 / span)
        view[rows] = np.rint(np.nan_to_num(scaled, copy=False, posinf=0, neginf=0))
    return view
