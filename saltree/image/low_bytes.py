"""16-bit colors in PNG and TIFF, of which Pillow keeps only the high byte."""

import re
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from saltree._internal.types import Array
from saltree.image.samples import Samples, split_alpha

_DEEP_COLORS = re.compile(r"(RGB[AX]?|LA);16([BLN])")


def has_low_bytes(picture: Image.Image) -> bool:
    """Tell from a picture's header whether decoding it will drop the low bytes."""
    is_known = picture.format in ("PNG", "TIFF")
    tiles = getattr(picture, "tile", None)
    return bool(is_known and tiles and _DEEP_COLORS.fullmatch(_raw_mode(tiles[0])))


def choose_low_bytes(picture: Any) -> slice:
    """Make a picture that is not yet decoded give its low bytes, and return their channels.

    To a decoder that is told the wrong byte order, the low byte is the high one.
    """
    colors, order = _raw_mode(picture.tile[0]).split(";16")
    is_big = order == "B" or (order == "N" and sys.byteorder == "big")
    # Gray with alpha has no other order, but its four bytes pass for RGBA.
    mode = "RGBA" if colors == "LA" else f"{colors};16{'L' if is_big else 'B'}"
    picture.tile = [
        each._replace(args=mode if isinstance(each.args, str) else (mode, *each.args[1:]))
        for each in picture.tile
    ]
    return slice(1, 2) if colors == "LA" else slice(0, 3)


def _raw_mode(tile: Any) -> str:
    return str(tile.args if isinstance(tile.args, str) else tile.args[0])


@dataclass(frozen=True)
class BothBytes:
    """The samples of a picture as uint16, from its two decodings."""

    high: Samples
    low: Samples
    low_channels: slice

    @property
    def shape(self) -> tuple[int, ...]:
        return self.high.shape

    def __getitem__(self, rows: slice) -> Array:
        samples = self.high[rows] * np.uint16(257)
        colors = split_alpha(samples)[0]
        colors &= 0xFF00
        colors |= self.low[rows][..., self.low_channels]
        return samples
