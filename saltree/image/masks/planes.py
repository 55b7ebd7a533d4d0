"""Where a mask or a map keeps its values: in palette indices, alpha, colors or gray."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image

from saltree._internal.arrays import grown
from saltree._internal.types import Array, Bytes
from saltree.errors import ImageError
from saltree.image.decode import checked, decode
from saltree.image.decode.decoded import Rows
from saltree.image.decode.sources import naming
from saltree.image.masks.names import NO_LABEL, Names, stored_names
from saltree.image.picture import ImageLike
from saltree.image.samples import eight_bits, split_alpha

#: Values below this look black, and channels that differ by no more look gray.
DARK = 32
_PHOTOMETRIC = 262  # a TIFF tag


class Plane(NamedTuple):
    """The H x W values of a mask or map.

    Gray is whole numbers of any size, or floats in 0-1. Indices are those of a palette,
    and colors are the numbers 0xRRGGBB. Labels are those of a `LabelImage`, with their names.
    """

    values: Array
    kind: Literal["gray", "indices", "colors", "labels"] = "gray"
    names: Names = MappingProxyType({})


def read_plane(source: ImageLike, named_values: Sequence[int] = ()) -> Plane:
    """Return the values of a file, PIL image, array or tensor.

    If the user has named values, they are those of the pixels that show wherever that is in doubt.
    Values past 255 are colors, if the source has any.
    """
    if isinstance(names := getattr(source, "names", None), Mapping):  # a LabelImage
        return Plane(np.asarray(source), "labels", names)
    with naming(source):
        stored = _stored(source)
        picture = stored.picture if isinstance(stored, Rows) else Image.Image()
        if labels := saved_labels(picture):
            return labels
        is_white_zero = getattr(picture, "tag_v2", {}).get(_PHOTOMETRIC) == 0
        if picture.mode == "1" and is_white_zero and not named_values:
            raise ImageError(
                "it is a 1-bit TIFF that shows 1 as black, as tifffile writes bools: for a true "
                "mask, pass object_values=0 if the object is 1, or object_values=255 if it is white"
            )
        by_color = max(named_values, default=0) > 255 and stored.shape[2:] != (1,)
        if picture.mode == "P" and not by_color and _has_label_palette(picture):
            return Plane(np.asarray(picture), "indices")
        colors, alpha = split_alpha(stored[:])
        if alpha is not None and not (shows := alpha > alpha.max() / 2).all():
            if not (by_color or _may_be_mask(eight_bits(colors)[shows], alpha)):
                return Plane(alpha)
            if not named_values:
                raise ImageError(
                    "its values could be its alpha or the pixels that show: for the first, save "
                    "the alpha alone; for the second, save it on black, or name a true mask's "
                    'object, as in object_values="129-255"'
                )
            colors = colors * shows[..., None]
    if colors.shape[2] == 1 and not by_color:
        return Plane(colors[..., 0])
    # Channels of 0 and 1 are full colors, as when each marks a class.
    rgb = colors * 255 if colors.dtype == np.uint8 and colors.max() == 1 else eight_bits(colors)
    if by_color or _is_colored(rgb):
        return Plane(color_numbers(rgb), "colors")
    red, green, blue = np.moveaxis(colors, 2, 0)
    total = red.astype(np.result_type(colors, np.int16)) + green + blue
    return Plane((total / 3 if colors.dtype.kind == "f" else (total + 2) // 3).astype(colors.dtype))


def saved_labels(picture: Image.Image) -> Plane | None:
    """Return the labels if `LabelImage.write` saved this picture."""
    if (names := stored_names(picture)) is None:
        return None
    values = np.asarray(picture)
    is_none = values == 255 if picture.mode == "P" else values[..., 3] == 0
    values = values if picture.mode == "P" else color_numbers(values[..., :3])
    return Plane(np.where(is_none, np.int32(NO_LABEL), values), "labels", names)


def _stored(source: ImageLike) -> Rows | Array:
    """Return H x W x C samples. Whole numbers that fit in bytes are bytes, of whatever type."""
    decoded = decode(np.asarray(source) if isinstance(source, list | tuple) else source)
    stored = decoded.tones()
    if isinstance(stored, Rows):
        return stored
    while stored.ndim > 2 and len(stored) == 1 and stored.shape[-1] > 4:  # as PyTorch has them
        stored = stored[0]
    if decoded.channels == "array" and stored.shape[2:] == (2,):
        raise ImageError(
            "its two channels could be two objects, two classes, or gray and alpha; pass the one "
            "that holds the object, or their maximum"
        )
    if stored.dtype == bool:
        return checked(stored.view(np.uint8))
    if stored.dtype.kind == "f":
        try:
            return checked(stored)
        except ImageError:  # floats outside 0-1 may still be whole numbers
            if not np.isfinite(stored).all() or (stored % 1).any():
                raise
    if stored.dtype != np.uint8 and stored.dtype.kind in "iuf" and stored.size:
        if stored.min() >= 0 and stored.max() <= 255:
            stored = stored.astype(np.uint8)
        elif stored.dtype.str[1:] != "u2" and stored.ndim >= 2 and stored.shape[2:] in ((), (1,)):
            return np.atleast_3d(stored.astype(np.int64))
    return checked(stored)


def _palette(picture: Image.Image) -> tuple[Bytes, Bytes]:
    """Return all colors of the palette, and those that are used beside the first."""
    palette = np.zeros((256, 3), np.uint8)
    palette.flat[: len(picture.getpalette() or ())] = picture.getpalette() or ()
    return palette, palette[np.flatnonzero(picture.histogram()[1:]) + 1]


def has_colored_palette(picture: Image.Image) -> bool:
    palette, used = _palette(picture)
    # A label can be gray, as 7 is in PASCAL VOC. But white on black is a mask in any palette.
    return bool(np.ptp(used if (used == 255).any() else palette, axis=1).max() > DARK)


def _has_label_palette(picture: Image.Image) -> bool:
    """Whether it has a palette of colors in which index 0 is the background, as in PASCAL VOC."""
    palette, used = _palette(picture)
    hidden = picture.info.get("transparency")  # an index, or the alpha of each
    is_hidden = hidden == 0 or (isinstance(hidden, bytes) and hidden.startswith(b"\0"))
    has_background = palette[0].max() < DARK or is_hidden
    is_bright = (used.max(axis=1) >= DARK).all()
    return bool(has_colored_palette(picture) and has_background and is_bright)


def _may_be_mask(shown: Bytes, alpha: Array) -> bool:
    """Whether what shows is one color and black, or is gray within a hard outline."""
    if (shown == shown[:1]).all():
        return False
    if (shown == shown[:, :1]).all() and np.isin(alpha, (0, alpha.max())).all():
        return True
    colors, counts = np.unique(color_numbers(shown), return_counts=True)
    black = counts[0] * (colors[0] == 0) / len(shown)
    return bool(black > 0.01 and black + counts[1:].max() / len(shown) > 0.9)


def _is_colored(rgb: Bytes) -> bool:
    """Whether it has more color than the fringes that compression leaves on edges."""
    red, green, blue = np.moveaxis(rgb, 2, 0)
    brightest = np.maximum(np.maximum(red, green), blue)
    is_tinted = brightest - np.minimum(np.minimum(red, green), blue) > DARK
    is_most = np.count_nonzero(is_tinted) > np.count_nonzero(brightest >= DARK) / 2
    return bool(is_most or (is_tinted.any() and not grown(~is_tinted, 1).all()))


def color_numbers(colors: Bytes) -> Array:
    """Return each color as the number 0xRRGGBB."""
    weights = [0x010101] if colors.shape[-1] == 1 else [1 << 16, 1 << 8, 1]
    return np.asarray(colors @ np.array(weights, np.int32))
