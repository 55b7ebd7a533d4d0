"""The resolution at which a picture is meant to be printed."""

from __future__ import annotations

import struct
from contextlib import suppress
from typing import Any

from PIL import Image
from PIL.ExifTags import Base

from saltree.image.array_files import is_npy, open_tiff
from saltree.image.decode import explaining
from saltree.image.formats import open_picture
from saltree.image.read import ImageLike, naming
from saltree.image.streams import is_file, opened

_UNITS_PER_INCH = {2: 1, 3: 2.54}  # by EXIF's code
_HIGHEST = 1e7  # PNG holds little more


def read_dpi(image: ImageLike) -> tuple[float, float] | None:
    """Return the dots per inch that a picture's file states.

    Parameters
    ----------
    image : path, bytes, binary file, PIL image or array
        The picture. Its format's own field counts first, and then its EXIF data.

    Returns
    -------
    (float, float) or None
        Across and down the upright picture. None for an array, for a file of other channels than
        colors, and for one that states none.

    Raises
    ------
    ImageError
        If the file is no picture.

    Examples
    --------
    >>> import io, PIL.Image, saltree
    >>> PIL.Image.new("RGB", (4, 3)).save(file := io.BytesIO(), "JPEG", dpi=(300, 300))
    >>> saltree.image.read_dpi(file)
    (300.0, 300.0)
    """
    if not (is_file(image) or isinstance(image, Image.Image)):
        return None
    with naming(image), explaining():
        if isinstance(image, Image.Image):
            return _stated_dpi(image)
        with opened(image) as stream:
            tiff = open_tiff(stream)
            if is_npy(stream) or (tiff and not tiff.is_colors):
                return None
            return _stated_dpi(open_picture(stream))


def _stated_dpi(picture: Image.Image) -> tuple[float, float] | None:
    exif: dict[int, Any] = {}
    with suppress(SyntaxError, struct.error):  # unreadable EXIF
        exif = dict(picture.getexif())
    # Where these formats have no field of their own, Pillow makes one up.
    is_made_up = picture.format == "TIFF" or (
        picture.format in ("JPEG", "MPO") and picture.info.get("jfif_unit") not in (1, 2)
    )
    dpi = (None if is_made_up else valid_dpi(picture.info.get("dpi"))) or _from_exif(exif)
    # A HEIF is upright already, and tells how it was stored.
    orientation = picture.info.get("original_orientation") or exif.get(Base.Orientation)
    return (dpi[1], dpi[0]) if dpi and orientation in (5, 6, 7, 8) else dpi


def valid_dpi(dpi: Any) -> tuple[float, float] | None:
    """Return two usable numbers as floats, and None for anything else."""
    with suppress(TypeError, ValueError, ZeroDivisionError):
        across, down = map(float, dpi)
        if 1 <= across <= _HIGHEST and 1 <= down <= _HIGHEST:
            return across, down
    return None


def _from_exif(exif: dict[int, Any]) -> tuple[float, float] | None:
    across = exif.get(Base.XResolution)
    dots = valid_dpi((across, exif.get(Base.YResolution, across)))
    scale = _UNITS_PER_INCH.get(exif.get(Base.ResolutionUnit, 2))
    return valid_dpi((dots[0] * scale, dots[1] * scale)) if dots and scale else None
