"""Saliency maps, and arguments that take a map or a mask."""

import numpy as np

from saltree._internal.types import Array, Bytes, Floats
from saltree.errors import ImageError
from saltree.image.masks.mask import Mask, MaskLike, named
from saltree.image.masks.planes import DARK, color_numbers, read_plane
from saltree.image.masks.rules import CUT, Values
from saltree.image.picture import ImageLike
from saltree.image.samples import bands, eight_bits, full_range
from saltree.image.write import to_bytes


def read_map(saliency: ImageLike) -> Floats:
    """Return a map as new H x W floats in 0-1."""
    values = _values(saliency)
    white = 1 if values.max() <= 1 else full_range(values)
    scaled: Floats = np.divide(values, white, dtype=np.float64, order="C")
    return scaled.clip(0, 1, out=scaled)  # resampling leaves floats a little outside


def read_map_or_mask(source: MaskLike, shape: tuple[int, ...] | None = None) -> tuple[Bytes, bool]:
    """Return a map or a mask in 8 bits, and whether it is a mask, which then holds 0 and 255."""
    values: Array = source.objects if isinstance(source, Mask) else _values(source)
    if shape not in (None, values.shape):
        raise ImageError(f"the mask{named(source)} has shape {values.shape}; the image, {shape}")
    is_whole = values.dtype.kind != "f"
    top = values.max() if is_whole else 1
    parts = (values[rows] for rows in bands(values.shape))
    # One value alone is a constant map, unless it is 1.
    if all(((part == 0) | (part == top)).all() for part in parts) and (
        top <= 1 or not values.all()
    ):
        return (values != 0) * np.uint8(255), True
    if not is_whole:
        return to_bytes(values), False
    is_faint = top <= CUT * (full_range(values) // 255)
    if is_faint and (values.itemsize > 1 or Values(values).is_flat):
        raise ImageError(
            f"the mask{named(source)} holds {Values(values)}, all in the lower half of "
            "their range: if they are labels, pass mask != 0; if they are a map, divide it by "
            "the value that is white"
        )
    return eight_bits(values), False


def may_be_swapped(saliency: ImageLike, mask: ImageLike) -> bool:
    """Whether the mask has shaded areas, as a map does, and the map has none."""

    def is_shaded(source: ImageLike, share: float) -> bool:
        values = Values(to_bytes(read_map(source)))
        return values.top > CUT and values.is_shaded(share, darkest=DARK)

    return is_shaded(mask, 0.005) and not is_shaded(saliency, 0.0005)


def _values(source: ImageLike) -> Array:
    """Return H x W of uint8, uint16 or floats in 0-1."""
    try:
        values, kind = read_plane(source)
    except ImageError as error:
        raise ImageError(f"the map or mask: {error}") from error.__cause__
    if kind != "gray":
        numbers = color_numbers(values) if kind == "colors" else values
        if not Values(numbers).is_binary:
            raise ImageError(
                f"the map{named(source)} is in colors, which have no order; save a map in gray, "
                "without a color map, and read a mask with saltree.metrics.read_mask"
            )
        return np.asarray(numbers != 0).view(np.uint8)
    if values.dtype.kind == "i":
        raise ImageError(
            f"the map{named(source)} spans {values.min()} to {values.max()}; scale it to 0-1"
        )
    return values
