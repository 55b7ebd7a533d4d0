"""Saliency maps, and arguments that take a map or a mask."""

import numpy as np
from PIL import Image

from saltree._internal.types import Array, Bytes, Floats
from saltree.errors import ImageError
from saltree.image.masks.mask import Mask, MaskLike, named
from saltree.image.masks.planes import DARK, color_numbers, read_plane
from saltree.image.masks.rules import CUT, MOST_RANKS, Values, is_outlined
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
    top, is_whole = values.max(), values.dtype.kind != "f"
    # Floats are a map's own values, but for 1/255, which PyTorch's loaders make of a mask's 1.
    if _is_binary(values, top) and (is_whole or top == 1 or abs(top * 255 - 1) < 1e-3):
        return (values != 0) * np.uint8(255), True
    if not is_whole:
        return to_bytes(values), False
    if _may_be_labels(values):
        raise ImageError(
            f"the mask{named(source)} holds {Values(values)}: if they are labels, pass "
            "saltree.metrics.Mask.read(mask); if they are a map, divide it by its white"
        )
    return eight_bits(values), False


def _is_binary(values: Array, top: float) -> bool:
    """Whether it holds 0 and one other value. One value alone is a constant map, unless it is 1."""
    parts = (values[rows] for rows in bands(values.shape))
    return all(((p == 0) | (p == top)).all() for p in parts) and (top == 1 or not values.all())


def _may_be_labels(values: Array) -> bool:
    """Whether whole numbers are a few flat tones on black, or would leave a cut-out empty."""
    present = np.flatnonzero(Image.fromarray(eight_bits(values)).histogram())
    if present[-1] <= CUT:
        return values.itemsize > 1 or (present.size > 1 and Values(values).paints.size > 0)
    if present[0] or not 2 < present.size <= MOST_RANKS or present[1] > CUT:
        return False
    # A crisp map has few tones too, but some of them are nearly black or nearly white.
    is_plain = ((present == 255) | (present <= 255 - DARK))[1:].all() and present[1] >= DARK
    return bool(is_plain or (present[-2] <= CUT and is_outlined(Values(values))))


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
