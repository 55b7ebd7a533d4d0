"""Where a picture keeps its mask: in palette indices, alpha, one color or gray."""

from typing import Literal, NamedTuple

import numpy as np

from saltree._internal.types import Array, Bools, Bytes, Floats
from saltree.image.decode import Rows, check_size
from saltree.image.mask_kinds import DARK, are_areas, doubt, near
from saltree.image.read import ImageLike, read_gray, stored_samples

_TINT = 32  # channels that differ by no more are gray
_SAME_COLOR = 48
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


class Plane(NamedTuple):
    """H x W whole numbers, or H x W x 3 bytes, with what is known of their meaning."""

    values: Array
    meaning: Literal["labels", "levels", "colors", "unknown"]


def mask_plane(mask: ImageLike, *, by_color: bool = False) -> Plane:
    """Return the values that hold a mask. With `by_color`, RGB stays RGB even if it is gray."""
    if isinstance(mask, np.ndarray) and mask.ndim in (2, 3) and mask.size:
        mask = _whole_numbers(mask)
        if mask.dtype.kind in "iu" and np.atleast_3d(mask).shape[2] == 1:
            check_size(*mask.shape[:2])
            return Plane(mask.reshape(mask.shape[:2]), "unknown")
    source = stored_samples(mask)
    samples = source[:]
    if isinstance(source, Rows) and not by_color:
        indices = _labels_of_palette(source, samples)
        if indices is not None:
            return Plane(indices, "labels")
    if samples.dtype == bool:
        samples = samples * np.uint8(255)
    if samples.shape[2] == 1 and samples.dtype.kind == "u":
        return Plane(samples[..., 0], "unknown")
    is_float = samples.dtype.kind == "f"
    if is_float or samples.max() > 255:
        samples = bytes_rounded_up(samples, 1 if is_float else 65535)
    samples = samples.astype(np.uint8, copy=False)
    if samples.shape[2] in (2, 4):
        samples, alpha = samples[..., :-1], samples[..., -1]
        if alpha.min() < DARK:
            visible = samples[alpha >= DARK]
            if not (_is_black_and_white(visible) or (_is_margin(alpha) and _is_flat(visible))):
                return Plane(alpha, "levels")
            samples = samples * (alpha >= DARK)[..., None]
    if samples.shape[2] == 3 and (by_color or _is_colored(samples)):
        return Plane(samples, "colors")
    return Plane(_gray(samples), "levels" if is_float else "unknown")


def read_map(saliency: ImageLike) -> Floats:
    """Return a map as `read_gray` does, or its alpha if that holds the map, as in a cut-out."""
    if isinstance(saliency, np.ndarray) and saliency.ndim == 2:
        return read_gray(saliency)
    samples = stored_samples(saliency)[:]
    if samples.shape[2] in (2, 4) and not _is_margin(alpha := samples[..., -1]):
        visible = samples[alpha > 0, :-1]
        is_gray_map = not np.ptp(visible, axis=1).any() and np.ptp(visible) > 0
        if not is_gray_map or np.unique(alpha).size > 2:
            return read_gray(alpha)
    return read_gray(samples)


def bytes_rounded_up(values: Array, white: int) -> Bytes:
    """Scale to 0-255, rounding up, so that what lay above the cut stays above it."""
    return np.asarray(np.ceil(values * (255 / white) - 1e-3).clip(0, 255), np.uint8)


def _whole_numbers(mask: Array) -> Array:
    """Narrow what holds whole numbers, which unlike a picture's need no known range."""
    if mask.dtype == bool and mask.ndim == 2:
        return mask.astype(np.uint8)
    if mask.dtype.kind not in "fiu" or mask.dtype == np.uint8:
        return mask
    low, high = mask.min(), mask.max()
    if mask.dtype.kind == "f":
        is_level = low > -1 and high < 2
        if is_level or not np.isfinite([low, high]).all() or (mask % 1).any():
            return mask
    if low < 0 or high > 65535:
        return mask.astype(np.int64)
    is_unit_color = high == 1 and np.atleast_3d(mask).shape[2] > 1
    return mask == 1 if is_unit_color else mask.astype(np.uint8 if high < 256 else np.uint16)


def _labels_of_palette(rows: Rows, samples: Bytes) -> Bytes | None:
    """Return a palette picture's indices, unless the palette only stores its looks."""
    picture = rows.picture
    if picture.mode != "P":
        return None
    indices = np.asarray(picture)
    palette = np.zeros((256, 3), np.uint8)
    entries = np.reshape(picture.getpalette() or [], (-1, 3))
    palette[: len(entries)] = entries
    used = np.flatnonzero(picture.histogram())
    is_tinted, is_black = np.ptp(palette, axis=1) > _TINT // 2, palette.max(axis=1) < DARK
    # A label's own color can be gray, as 7 is in PASCAL VOC, but then it is not white.
    has_label_colors = is_tinted[used].any() or (is_tinted.any() and palette[used].max() < 255)
    is_hidden = samples.shape[2] == 4 and not samples[indices == 0, 3].any()
    if has_label_colors and (is_black[0] or is_hidden) and not is_black[used[used > 0]].any():
        return indices if used.size <= 3 or are_areas(indices, used) else None
    return None


def _is_black_and_white(colors: Bytes) -> bool:
    """Whether the visible pixels are a mask themselves, so that transparency is only a margin."""
    black, white = (colors < DARK).all(axis=1).sum(), (colors > 255 - DARK).all(axis=1).sum()
    return bool(black + white > 0.9 * len(colors) and min(black, white) > 0.01 * len(colors))


def _is_margin(alpha: Array) -> bool:
    """Whether all that shows is one opaque rectangle."""
    shows = alpha > 0
    return bool((alpha[shows.any(axis=1)][:, shows.any(axis=0)] == alpha.max()).all())


def _is_flat(colors: Bytes) -> bool:
    """Whether the pixels are black and a few other colors, as those of no photo are."""
    numbers = color_numbers(colors) if colors.shape[1] == 3 else colors[:, 0]
    counts = np.sort(np.unique(numbers, return_counts=True)[1])
    return bool(0.01 < (numbers == 0).mean() < 1 and counts[-8:].sum() > 0.9 * len(colors))


def _brightest(rgb: Bytes) -> Bytes:
    return np.asarray(np.maximum(np.maximum(rgb[..., 0], rgb[..., 1]), rgb[..., 2]))


def _inside(pixels: Bools) -> Bools:
    """Leave out the edges, where compression mixes colors, unless there is nothing else."""
    inside = ~near(~pixels, 2)
    return inside if inside.any() else pixels


def _is_colored(rgb: Bytes) -> bool:
    brightest = _brightest(rgb)
    is_tinted = brightest - (255 - _brightest(255 - rgb)) > _TINT
    if not is_tinted.any():
        return False
    painted = np.count_nonzero(brightest >= DARK)
    return bool(is_tinted.sum() > painted / 2 or (~near(~is_tinted, 2)).sum() > painted / 100)


def _gray(samples: Bytes) -> Bytes:
    if samples.shape[2] == 1:
        return samples[..., 0]
    red, green, blue = np.moveaxis(samples, 2, 0)
    return np.asarray((red.astype(np.uint16) + green + blue + 2) // 3, np.uint8)


def color_numbers(rgb: Bytes) -> Array:
    """Return each color as the number 0xRRGGBB."""
    return np.asarray(rgb @ np.array([1 << 16, 1 << 8, 1], np.int32))


def read_color(rgb: Bytes) -> Bools:
    """Return the pixels of the one color that a picture has on black."""
    is_painted = _brightest(rgb) >= DARK
    if not is_painted.any():
        return is_painted
    colors = rgb[_inside(is_painted)]
    color = np.median(colors, axis=0).astype(np.int16)
    is_mixed = (np.abs(colors - color).max(axis=1) > _SAME_COLOR).mean() > 0.02
    if is_painted.all() or is_mixed or _has_second_color(rgb[is_painted], color):
        raise doubt(
            "it is not one color on black and looks like a photo or a color code: "
            "the arguments may be swapped"
        )
    # JPEG keeps luma at full resolution, and color at half.
    return np.asarray(rgb @ _LUMA > color @ _LUMA / 2)


def _has_second_color(colors: Bytes, color: Array) -> bool:
    """Whether another flat color, such as an outline's, is no blend of this one with black."""
    _, first, counts = np.unique(color_numbers(colors), return_index=True, return_counts=True)
    flat = colors[first[counts > 0.02 * len(colors)]].astype(float)
    share = (flat @ color / (color.astype(float) @ color)).clip(0, 1)
    return bool((np.abs(flat - share[:, None] * color) > _SAME_COLOR).any())
