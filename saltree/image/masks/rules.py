"""What the values of a true mask mean, alone and in its folder."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from saltree._internal.arrays import grown
from saltree._internal.types import Array, Bools, Bytes
from saltree.errors import ImageError
from saltree.image.masks.names import backgrounds
from saltree.image.masks.planes import DARK, Plane

#: Tones above this are the object, as in PySODMetrics.
CUT = 128
#: Among labels, the value of the pixels that do not count.
IGNORE = 255
_GRAY, _WHITE = 96, 224  # between these a tone is neither background nor object at a glance
_MOST_SHADING = 0.2  # DUTS-TR has masks with a dim photo behind the object
MOST_RANKS = 20
_NOISE = 6  # what JPEG adds to a flat area
_EDGE_WIDTH = 5
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)

#: The two ways in which a folder can use 255 beside other values.
Convention: TypeAlias = Literal["outlined labels", "ranks"]


class Values:
    """A plane of whole numbers, with the few facts that the rules ask about it."""

    def __init__(self, pixels: Array) -> None:
        self.pixels = pixels
        # Most pixels of a mask are black or white, so only the others are looked at one by one.
        self._places = np.flatnonzero(_is_gray(pixels))
        if pixels.dtype == np.uint8:
            counts = np.bincount(pixels.take(self._places), minlength=256)
            counts[0] = pixels.size - np.count_nonzero(pixels)
            counts[255] = pixels.size - counts[0] - self._places.size
            self.present, self._counts = np.flatnonzero(counts), counts[counts > 0]
        else:
            self.present, self._counts = np.unique(pixels, return_counts=True)
        self.low, self.top = int(self.present[0]), int(self.present[-1])
        self.is_binary = self.low == 0 and self.present.size <= 2

    @cached_property
    def _fills_area(self) -> Bools:
        """For each value, whether it is black or white, or a quarter of it starts 2 x 2 blocks."""
        if min(self.pixels.shape) < 3:
            return np.ones(self.present.size, bool)
        row, width = self.pixels.ravel(), self.pixels.shape[1]
        places = self._places[: self._places.searchsorted(row.size - width - 1)]
        own, right, below, across = (row[step:].take(places) for step in (0, 1, width, width + 1))
        starts = own.compress((own == right) & (own == below) & (own == across))
        blocks = np.bincount(self.present.searchsorted(starts), minlength=self.present.size)
        return np.asarray((4 * blocks >= self._counts) | ~_is_gray(self.present))

    @cached_property
    def is_flat(self) -> bool:
        """Whether most grays fill areas, as labels and ranks do. Soft edges and noise do not."""
        n_grays = np.count_nonzero(_is_gray(self.present))
        return bool(n_grays < 2 or 2 * np.count_nonzero(~self._fills_area) <= n_grays)

    @cached_property
    def paints(self) -> Array:
        """The tones of its objects. In a soft mask, what is dark or tiny is noise and no object."""
        if self.is_flat:
            return self.present[self.present > 0]
        counts = self._counts * (self.present >= DARK)
        return self.present.compress(self._fills_area & (counts > counts.sum() / 100))

    def is_shaded(self, share: float = _MOST_SHADING, darkest: int = _GRAY) -> bool:
        """Whether more than this share of what is not dark is a gray of no edge and no paint."""
        most = share * self._counts[self.present >= darkest].sum()
        is_shade = (self.present >= darkest) & (self.present < _WHITE)
        if self._counts[is_shade].sum() <= most:
            return False
        is_shade &= (np.abs(self.present[:, None] - self.paints) > _NOISE).all(axis=1)
        background = ~grown(self.pixels >= DARK, 1)
        is_edge = grown(background, _EDGE_WIDTH) & grown(self.pixels > CUT, _EDGE_WIDTH)
        return bool(np.isin(self.pixels[~is_edge], self.present[is_shade]).sum() > most)

    def __str__(self) -> str:
        if self.present.size > 6:
            return f"{self.present.size} values from {self.low} to {self.top}"
        return ", ".join(map(str, self.present.tolist()))


def find_objects(plane: Plane, convention: Convention | None) -> tuple[Bools, Bools | None]:
    """Return the object, and the pixels that count if not all do. The first rule that fits wins."""
    if plane.kind == "labels":
        return ~np.isin(plane.values, backgrounds(plane.names) or 0), None
    is_whole, is_ranked = plane.values.dtype.kind != "f", convention == "ranks"
    values = Values(plane.values if is_whole else tones(plane.values))
    pixels = values.pixels
    if plane.kind == "colors":
        return pixels != 0 if values.is_binary else _one_color(values), None
    if plane.kind == "indices" and not values.is_flat:
        raise _no_mask(values)
    if plane.kind == "indices" and values.present.tolist() == [0, IGNORE] and not convention:
        raise ImageError(
            "its palette has 0 and 255 alone: if 255 is the object, pass object_values=255; "
            "if it counts nowhere, ignore_values=255"
        )
    if plane.kind == "indices" or (convention == "outlined labels" and pixels.itemsize == 1):
        return _is_gray(pixels), pixels != IGNORE
    if (values.is_binary and not is_ranked) or (values.low >= 0 and values.top <= 1):
        return pixels != 0, None
    if is_whole and _are_labels(values, is_ranked):
        if values.low != 0:
            raise ImageError(
                f"it holds {values}, so any value could be the background; "
                "say what they mean with object_values= and ignore_values="
            )
        return pixels != 0, None
    return _bright_part(values, is_ranked), None


def _are_labels(values: Values, is_ranked: bool) -> bool:
    """Whether these cannot be tones: they lack white, and are dark, start at 1 or pass 255."""
    if values.low < 0 or values.top > 65535:
        return True
    is_dark = values.top <= CUT and not is_ranked
    is_no_gray = is_dark or 1 in values.present or values.top > 255
    return values.top not in (255, 65535) and is_no_gray and values.is_flat


def _bright_part(stored: Values, is_ranked: bool) -> Bools:
    """Cut one soft tone on black at half its height, and all others at `CUT`."""
    values = stored if stored.pixels.itemsize == 1 else Values(tones(stored.pixels))
    if values.low >= _WHITE:
        return np.ones(values.pixels.shape, bool)
    paint = values.paints.max(initial=0)
    if paint and values.top < _WHITE and not (is_ranked or values.is_flat):
        values = Values(tones(values.pixels, int(paint)))
    is_faint = values.top <= CUT and not (is_ranked and paint)
    is_busy = values.paints.size > MOST_RANKS or values.is_shaded()
    if values.low >= DARK or is_faint or is_busy:
        raise _no_mask(stored)
    if not is_ranked and values.paints.min(initial=255) <= CUT:
        raise _two_readings(stored)
    return values.pixels > CUT


def _one_color(numbers: Values) -> Bools:
    """Return the pixels of the one color on black, which compression may have blurred."""
    rgb = numbers.pixels.astype(">u4")[..., None].view(np.uint8)[..., 1:]
    is_black = rgb.max(axis=2) < DARK
    inside = rgb[~grown(is_black, 2)]  # compression mixes the colors of edges
    if inside.size and is_black.any() and not numbers.is_flat:
        color = np.median(inside, axis=0)
        if (np.abs(inside - color).max(axis=1) > 1.5 * DARK).mean() < 0.02:
            # JPEG keeps luma at full resolution, and color at half.
            return np.asarray(rgb @ _LUMA > color @ _LUMA / 2)
    raise ImageError(
        "it is not one color on black: if it is a photo or a map, the arguments may be swapped; "
        'if it is a color code, name the colors of the object, as in object_values="0xff0000"'
    )


def convention_of(masks: Sequence[Bytes]) -> Convention | None:
    """Return what 255 is beside darker areas in these masks of one folder, if they show it."""
    planes = list(map(Values, masks))
    with_white = [each for each in planes if each.top == 255]
    if sum(map(is_outlined, with_white)) > len(with_white) / 2:
        return "outlined labels"
    with_gray = [each.paints for each in planes if (each.paints < 255 - _NOISE).any()]
    ranked = [paints for paints in with_gray if paints[-1] == 255]
    has_bright_gray = any(CUT < tone < 255 - _NOISE for paints in ranked for tone in paints)
    # Labels start at 1, and a map has more tones than any ranking.
    may_be_ranks = not any(paints[0] == 1 or paints.size > MOST_RANKS for paints in ranked)
    is_usual = len(ranked) > max(1, len(with_gray) / 2)
    return "ranks" if is_usual and has_bright_gray and may_be_ranks else None


def is_outlined(values: Values) -> bool:
    """Whether 255 stands between the other values and the background."""
    if values.is_binary or not values.is_flat:
        return False
    from scipy.ndimage import binary_dilation  # slow to import; `grown` would add the corners

    labeled = _is_gray(values.pixels)
    around = values.pixels[binary_dilation(labeled) & ~labeled]
    return bool(around.size and (around == IGNORE).mean() > 0.8)


def tones(values: Array, white: int | None = None) -> Bytes:
    """Scale to 0-255, rounding up, so that what lay above the cut stays above it."""
    if white is None and values.dtype == np.uint8:
        return values
    white = white or (1 if values.dtype.kind == "f" else 65535)
    return np.asarray(np.ceil(values * (255 / white) - 1e-3).clip(0, 255), np.uint8)


def _is_gray(values: Array) -> Bools:
    is_gray: Bools = values != 0
    is_gray &= values != 255
    return is_gray


def _no_mask(values: Values) -> ImageError:
    return ImageError(
        f"it holds {values} and looks like a saliency map or a photo, so the arguments may be "
        f"swapped; if it is the true mask, name its object, as in {_upper_half(values)}"
    )


def _two_readings(values: Values) -> ImageError:
    readings = [f'if all are objects, pass object_values="{values.low + 1}-{max(values.top, 255)}"']
    if values.present.tolist() in ([0, 127, 255], [0, 128, 255]):
        readings.append(f"if the gray means unknown, ignore_values={values.present[1]}")
    elif values.top == IGNORE:
        readings.append('if 255 is an outline, object_values="1-254" and ignore_values=255')
    readings.append(f"if only the bright ones count, as among ranks, {_upper_half(values)}")
    return ImageError(f"it holds {values}: {'; '.join(readings)}")


def _upper_half(values: Values) -> str:
    white = 255 if CUT < values.top <= 255 else values.top
    return f'object_values="{(white + 1) // 2 + 1}-{white}"'
