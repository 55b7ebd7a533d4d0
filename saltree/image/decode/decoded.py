"""What a decoder gives."""

from typing import Literal, NamedTuple

import numpy as np
from PIL import Image

from saltree._internal.types import Array, Bools, Bytes
from saltree.errors import ImageError
from saltree.image.decode.profiles import conversion_to_srgb


class Rows:
    """An 8-bit PIL image that slices like an array, so that no copy of the whole is made."""

    def __init__(self, picture: Image.Image, to_srgb: bool) -> None:
        self.picture, self.shape = picture, (picture.height, picture.width)
        self._mode = "L" if picture.mode in ("1", "L", "LA") else "RGB"
        self._mode += "A" * picture.has_transparency_data
        self._to_srgb = conversion_to_srgb(picture, self._mode) if to_srgb else None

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


#: What a source says of its channels.
#:
#: - "colors": gray or RGB, and a last of two or four is alpha.
#: - "unsure": the same in a TIFF, some of whose writers mark any fourth channel as alpha.
#: - "data": they are not just colors and alpha.
#: - "pages": they are gray pages of a TIFF, which may be separate pictures.
#: - "array": nothing, and not even the shape is checked.
Channels = Literal["colors", "unsure", "data", "pages", "array"]


class Decoded(NamedTuple):
    """The upright values of a source, in its own units, and what it declares of them."""

    values: Rows | Array
    channels: Channels
    #: Where a file's no-data value or an array's mask marks values as unknown.
    is_unknown: Bools | np.bool_ | bool = False
    n_frames: int = 1
    dpi: tuple[float, float] | None = None
    #: A color profile that is still to be applied.
    profile: bytes | None = None
    #: How many bits of uint16 the format uses.
    bits: int = 16
    is_white_zero: bool = False
    is_premultiplied: bool = False

    def tones(self) -> Rows | Array:
        """Return the values as those of a picture, from black at 0 to white at the type's end."""
        values = self.values
        if self.channels == "pages":
            raise ImageError(
                f"its {values.shape[-1]} gray pages could be separate pictures or the channels of "
                "one; pass one page, as from PIL.Image.open, or pass transparency=False to keep "
                "all of them as a picture's channels"
            )
        if isinstance(values, Rows) or self.channels == "array":
            return values
        if values.dtype.kind in "iu" and values.dtype not in (np.uint8, np.uint16):
            if values.min() < 0 or values.max() > 65535:
                raise ImageError(f"{values.dtype} pixels outside 0-65535 have no known range")
            values = values.astype(np.uint16)
        if self.bits < 16:
            values = values << (16 - self.bits) | values >> (2 * self.bits - 16)
        if self.is_white_zero:
            values = 1 - values if values.dtype.kind == "f" else ~values
        return values
