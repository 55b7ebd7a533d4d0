"""What a file says of its picture's orientation and resolution."""

import struct
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from PIL import Image
from PIL.ExifTags import Base

from saltree._internal.types import Array

_UNITS_PER_INCH = {2: 1, 3: 2.54}  # by EXIF's code
_HIGHEST_DPI = 1e7  # PNG holds little more
_ON_ITS_SIDE = (5, 6, 7, 8)
# ImageOps.exif_transpose also rewrites all other tags, and fails on a camera's malformed ones.
_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def exif_of(picture: Image.Image) -> Mapping[int, Any]:
    """Return the EXIF tags, or none if they are unreadable."""
    with suppress(SyntaxError, struct.error):
        return picture.getexif()
    return {}


def upright_picture(picture: Image.Image) -> Image.Image:
    turn = _TO_UPRIGHT.get(exif_of(picture).get(Base.Orientation, 1))
    return picture if turn is None else picture.transpose(turn)


def upright_array(values: Array, exif: Mapping[int, Any]) -> Array:
    orientation = exif.get(Base.Orientation)
    if orientation in _ON_ITS_SIDE:
        values = values.swapaxes(0, 1)
    down = -1 if orientation in (3, 4, 7, 8) else 1
    across = -1 if orientation in (2, 3, 6, 7) else 1
    return values[::down, ::across]


def stated_dpi(picture: Image.Image) -> tuple[float, float] | None:
    """Return the dots per inch across and down the upright picture."""
    exif = dict(exif_of(picture))
    if orientation := picture.info.get("original_orientation"):  # a HEIC is upright already
        exif[Base.Orientation] = orientation
    # Where these formats have no field of their own, Pillow makes one up.
    is_made_up = picture.format == "TIFF" or (
        picture.format in ("JPEG", "MPO") and picture.info.get("jfif_unit") not in (1, 2)
    )
    return dpi_of(exif, None if is_made_up else picture.info.get("dpi"))


def dpi_of(exif: Mapping[int, Any], own: Any = None) -> tuple[float, float] | None:
    """Return a format's own resolution, or else that of its EXIF tags, for the upright picture."""
    across = exif.get(Base.XResolution)
    dots = valid_dpi((across, exif.get(Base.YResolution, across))) or (0, 0)
    scale = _UNITS_PER_INCH.get(exif.get(Base.ResolutionUnit, 2), 0)
    dpi = valid_dpi(own) or valid_dpi((dots[0] * scale, dots[1] * scale))
    return (dpi[1], dpi[0]) if dpi and exif.get(Base.Orientation) in _ON_ITS_SIDE else dpi


def valid_dpi(dpi: Any) -> tuple[float, float] | None:
    """Return two usable numbers as floats, and None for anything else."""
    with suppress(TypeError, ValueError, ZeroDivisionError):
        across, down = map(float, dpi)
        if 1 <= across <= _HIGHEST_DPI and 1 <= down <= _HIGHEST_DPI:
            return across, down
    return None
