"""Files, PIL images and arrays as upright values, with what their source declares of them."""

from __future__ import annotations

import numpy as np
from PIL import Image

from saltree._internal.arrays import as_array
from saltree._internal.types import Array
from saltree.errors import ImageError
from saltree.image.decode.decoded import Decoded, Rows
from saltree.image.decode.formats import explaining, open_picture
from saltree.image.decode.metadata import stated_dpi
from saltree.image.decode.npy import read_npy, starts_as_npy
from saltree.image.decode.pillow import count_frames, decode_picture
from saltree.image.decode.sources import check_size, is_file, naming, opened
from saltree.image.decode.tiff import open_tiff
from saltree.image.samples import full_range


def decode(source: object, *, to_srgb: bool = False) -> Decoded:
    """Return the first frame of a source. With `to_srgb`, its color profile counts."""
    if isinstance(source, Image.Image):
        with explaining():
            return decode_picture(source, to_srgb)
    if not is_file(source):
        if not hasattr(source, "__array__"):
            kind = type(source).__name__
            raise ImageError(f"expected a path, bytes, a file, a PIL image or an array; got {kind}")
        hidden = isinstance(source, np.ma.MaskedArray) and np.ma.getmask(source)
        return Decoded(as_array(source), "array", hidden)
    with explaining(), opened(source) as stream:
        if starts_as_npy(stream):
            return Decoded(read_npy(stream), "array")
        if (tiff := open_tiff(stream)) and not tiff.is_for_pillow:
            return tiff.decode(to_srgb)
        picture = open_picture(stream)
        n_frames = tiff.n_frames if tiff else count_frames(picture)
        if tiff:
            picture.seek(tiff.page.index)
        return decode_picture(picture, to_srgb)._replace(n_frames=n_frames)


def decode_dpi(source: object) -> tuple[float, float] | None:
    """Return the resolution that `decode` would give, from a file's header alone."""
    if not (is_file(source) or isinstance(source, Image.Image)):
        return None
    with naming(source), explaining():
        if isinstance(source, Image.Image):
            return stated_dpi(source)
        with opened(source) as stream:
            if starts_as_npy(stream):
                return None
            return tiff.dpi if (tiff := open_tiff(stream)) else stated_dpi(open_picture(stream))


def checked(samples: Rows | Array) -> Rows | Array:
    """Return H x W x C samples, or refuse what is no picture of a known range."""
    if isinstance(samples, Rows):
        return samples
    shape = samples.shape
    if samples.size == 0:
        raise ImageError(f"the image is empty: its shape is {shape}")
    if samples.ndim not in (2, 3):
        raise ImageError(f"an image is H x W or H x W x C; got shape {shape}")
    if samples.ndim == 3 and shape[2] > 4:
        hint = "; channels seem to come first, so use np.moveaxis(image, 0, -1)" * (shape[0] <= 4)
        raise ImageError(
            f"a map or mask has 1 to 4 channels on its last axis; got shape {shape}{hint}"
        )
    check_size(*shape[:2])
    full_range(samples)
    if samples.dtype.kind == "f":
        low, high = samples.min(), samples.max()
        if not np.isfinite([low, high]).all():
            raise ImageError("the image holds NaN or infinite values")
        if low < -1e-6 or high > 1 + 1e-6:  # resampling leaves rounding errors
            raise ImageError(
                f"float pixels must lie in 0-1, and these span {low:g} to {high:g}; "
                "divide by 255 if that is their range"
            )
    return np.atleast_3d(samples)
