"""Image files and PIL images as upright samples."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from saltree._internal.types import Array, Bytes
from saltree.errors import ImageError
from saltree.image.exposure import used_range
from saltree.image.formats import load_pixels, open_picture
from saltree.image.low_bytes import BothBytes, choose_low_bytes, has_low_bytes
from saltree.image.profiles import conversion_to_srgb
from saltree.image.samples import Samples
from saltree.image.streams import FileLike, opened

#: Larger pictures are refused.
MAX_PIXELS = 500_000_000

# Pillow's own conversion clips these modes to white instead of scaling them.
_DEEP_GRAY = {"I;16", "I;16L", "I;16B", "I;16N", "I", "F"}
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
_BITS, _PHOTOMETRIC = 258, 262  # TIFF tags
# The high bytes of a picture that spans more of its range serve well enough.
_COARSE_RANGE = 0.26


class Rows:
    """A decoded 8-bit picture that slices like an array, so that no copy of the whole is made."""

    def __init__(self, picture: Image.Image, to_srgb: bool) -> None:
        self.shape = picture.height, picture.width
        self.has_alpha_channel = picture.mode in ("LA", "RGBA")
        self.has_transparency = picture.has_transparency_data
        #: The same picture in 16 bits, if its file has them and 8 are too few for its levels.
        self.deep: Samples | None = None
        self.picture = picture
        self._mode = "L" if picture.mode in ("1", "L", "LA") else "RGB"
        self._mode += "A" * self.has_transparency
        self._to_srgb = None
        if to_srgb and self._mode.startswith("RGB"):
            self._to_srgb = conversion_to_srgb(picture, self._mode)

    def __getitem__(self, rows: slice) -> Bytes:
        height, width = self.shape
        top, bottom, _ = rows.indices(height)
        band = self.picture
        if bottom - top < height:
            # Unlike crop, this is not subject to Pillow's pixel limit.
            box = (0, top, width, bottom)
            band = band.resize((width, bottom - top), Image.Resampling.NEAREST, box)
        mode = self._to_srgb.input_mode if self._to_srgb else self._mode
        band = band if band.mode == mode else band.convert(mode)
        return np.atleast_3d(np.asarray(self._to_srgb.apply(band) if self._to_srgb else band))


def decode(image: FileLike | Image.Image, *, to_srgb: bool) -> Rows | Array:
    """Return the first frame, upright. With `to_srgb`, apply its color profile."""
    with explaining():
        with header(image) as picture:
            is_deep = to_srgb and picture is not image and has_low_bytes(picture)
            picture = upright(picture)
        if picture.mode == "La":  # premultiplied, which converts to nothing else
            picture = picture.convert("LA")
        if picture.mode in _DEEP_GRAY:
            if to_srgb and picture.mode == "I" and 0 < np.max(np.asarray(picture)) < 256:
                raise ImageError("32-bit integer pixels have no known range; use 8 or 16 bits")
            return _deep_gray_samples(picture)
        rows = Rows(picture, to_srgb)
        if is_deep and used_range(rows) < _COARSE_RANGE:
            with header(image) as low:
                channels = choose_low_bytes(low)
                rows.deep = BothBytes(Rows(picture, False), Rows(upright(low), False), channels)
        return rows


def check_size(height: int, width: int) -> None:
    if not height * width:
        raise ImageError(f"the image is empty: it is {width} x {height} pixels")
    if height * width > MAX_PIXELS:
        raise ImageError(f"{width} x {height} is past the limit of {MAX_PIXELS:,} pixels")


@contextmanager
def header(image: FileLike | Image.Image) -> Iterator[Image.Image]:
    """Give a picture whose pixels can be loaded within the block."""
    if isinstance(image, Image.Image):
        yield image
    else:
        with opened(image) as stream:
            yield open_picture(stream)


def upright(picture: Image.Image) -> Image.Image:
    """Decode a picture, and turn it as its EXIF data says."""
    check_size(picture.height, picture.width)
    load_pixels(picture)  # first, since a TIFF turns itself upright
    with suppress(SyntaxError, struct.error, KeyError):  # unreadable EXIF, or upright already
        return picture.transpose(_TO_UPRIGHT[picture.getexif()[ExifTags.Base.Orientation]])
    return picture


@contextmanager
def explaining() -> Iterator[None]:
    """Turn whatever Pillow raises into an `ImageError`."""
    try:
        yield
    except (ImageError, MemoryError):
        raise
    except UnidentifiedImageError as error:
        raise ImageError("not an image, or in a format that Pillow cannot read") from error
    except Image.DecompressionBombError as error:
        raise ImageError(
            "past Pillow's pixel limit; raise PIL.Image.MAX_IMAGE_PIXELS, or use JPEG or PNG"
        ) from error
    except Exception as error:  # Pillow's decoders raise all kinds
        raise ImageError(getattr(error, "strerror", None) or f"cannot decode: {error}") from error


def _deep_gray_samples(picture: Image.Image) -> Array:
    gray = np.asarray(picture)
    tags = getattr(picture, "tag_v2", {})
    if picture.mode == "F":
        return 1 - gray if tags.get(_PHOTOMETRIC) == 0 else gray
    if gray.min() < 0 or gray.max() > 65535:
        raise ImageError("32-bit integer pixels outside 0-65535 have no known range")
    gray = gray.astype(np.uint16, copy=False)
    if tags.get(_BITS) == (12,):
        gray = gray << 4 | gray >> 8
    if tags.get(_PHOTOMETRIC) == 0:  # white is zero, which Pillow heeds only in 8 bits
        gray = ~gray
    if "transparency" not in picture.info:
        return gray
    return np.dstack([gray, (gray != picture.info["transparency"]) * np.uint16(65535)])
