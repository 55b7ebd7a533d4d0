"""Saliency maps, and arguments that take a map or a mask."""

import numpy as np

from saltree._internal.types import Array, Floats
from saltree.errors import ImageError
from saltree.image.decode.sources import named
from saltree.image.masks.mask import Mask, MaskLike
from saltree.image.masks.planes import DARK, read_plane
from saltree.image.masks.rules import CUT, MOST_RANKS, Values, is_outlined
from saltree.image.picture import ImageLike
from saltree.image.samples import Tones, eight_bits, full_range


def read_map(saliency: ImageLike) -> Floats:
    """Return a map as new H x W floats in 0-1."""
    values = _values(saliency)
    white = 1 if values.max() <= 1 else full_range(values)
    scaled: Floats = np.divide(values, white, dtype=np.float64, order="C")
    return scaled.clip(0, 1, out=scaled)  # resampling leaves floats a little outside


def read_map_or_mask(source: MaskLike, shape: tuple[int, ...] | None = None) -> tuple[Tones, bool]:
    """Return a map or a mask in 8 bits, and whether it is a mask, which then holds 0 and 255."""
    stored: Array = source.objects if isinstance(source, Mask) else _values(source)
    if shape not in (None, stored.shape):
        raise ImageError(f"the mask{named(source)} has shape {stored.shape}; the image, {shape}")
    tones = Tones(eight_bits(stored))
    present = np.flatnonzero(tones.counts)
    if stored.itemsize == 1 and present.tolist() == [0, 255]:
        return tones, True
    if present.size <= 2 and _is_mask(stored):
        return Tones((stored != 0) * np.uint8(255)), True
    if stored.dtype.kind != "f" and _may_be_labels(stored, present):
        raise ImageError(
            f"the mask{named(source)} holds {Values(stored)}: if they are labels, pass "
            "saltree.metrics.Mask.read(mask); if they are a map, divide it by its white"
        )
    return tones, False


def _is_mask(stored: Array) -> bool:
    """Whether it holds 0 and one other value. One value alone is a constant map, unless it is 1."""
    top = stored.max()
    # Floats are a map's own values, but for 1/255, which PyTorch's loaders make of a mask's 1.
    may_be_object = (stored.dtype.kind != "f" or abs(top * 255 - 1) < 1e-3) and not stored.all()
    return bool((top == 1 or may_be_object) and ((stored == 0) | (stored == top)).all())


def _may_be_labels(stored: Array, present: Array) -> bool:
    """Whether whole numbers are a few flat tones on black, or would leave a cut-out empty."""
    if present[-1] <= CUT:
        return stored.itemsize > 1 or (present.size > 1 and Values(stored).paints.size > 0)
    if present[0] or not 2 < present.size <= MOST_RANKS or present[1] > CUT:
        return False
    # A crisp map has few tones too, but some of them are nearly black or nearly white.
    is_plain = ((present == 255) | (present <= 255 - DARK))[1:].all() and present[1] >= DARK
    return bool(is_plain or (present[-2] <= CUT and is_outlined(Values(stored))))


def may_be_swapped(saliency: ImageLike, mask: ImageLike) -> bool:
    """Whether the mask has shaded areas, as a map does, and the map has none."""

    def is_shaded(source: ImageLike, share: float) -> bool:
        values = Values(eight_bits(read_map(source)))
        return values.top > CUT and values.is_shaded(share, darkest=DARK)

    return is_shaded(mask, 0.005) and not is_shaded(saliency, 0.0005)


def _values(source: ImageLike) -> Array:
    """Return H x W of uint8, uint16 or floats in 0-1."""
    try:
        values, kind, _ = read_plane(source)
    except ImageError as error:
        raise ImageError(f"the map or mask: {error}") from error.__cause__
    if kind != "gray":
        if not Values(values).is_binary:
            raise ImageError(
                f"the map{named(source)} is in colors, which have no order; save a map in gray, "
                "without a color map, and read a mask with saltree.metrics.read_mask"
            )
        return np.asarray(values != 0).view(np.uint8)
    if values.dtype.kind == "i":
        raise ImageError(
            f"the map{named(source)} spans {values.min()} to {values.max()}; scale it to 0-1"
        )
    return values
