"""What a mask's plane of values means. docs/reference/masks.md has these rules as a table."""

from enum import Enum, auto

import numpy as np
from PIL import Image

from saltree._internal.types import Array, Bools, Bytes, Ints
from saltree.errors import ImageError

#: Where PySODMetrics cuts: 128 itself is background.
CUT = 128
#: In labels, the value of the pixels that do not count.
IGNORE = 255
#: Values below this look black, so nobody paints with them: they are labels, or noise.
DARK = 32

_GRAY, _WHITE = 96, 224  # between these a level is neither background nor object at a glance
_MOST_RANKS = 20
_MOST_GRAY = 0.2  # of all that is not background
_NOISE = 6  # what JPEG adds to a flat area
_EDGE_WIDTH = 3
_OUTLINE_WIDTH = 10


class Kind(Enum):
    """How a mask marks its object."""

    WHITE = auto()  # white on black, perhaps with gray edges
    RANKS = auto()  # a gray level for each object
    LABELS = auto()
    LABELS_AND_IGNORE = auto()
    OTHER = auto()  # it says nothing about its folder, as an empty mask or one of 0 and 1


def doubt(what: str) -> ImageError:
    """Return the error for a mask that no rule settles."""
    return ImageError(
        f"{what}; if it is the true mask, say what it means with object_values= and ignore_values="
    )


def histogram(levels: Bytes) -> Ints:
    return np.array(Image.fromarray(levels).histogram())


def near(pixels: Bools, reach: int) -> Bools:
    """Return the pixels that lie within so many rows and columns of the given ones."""
    grown = pixels.copy()
    for view in (grown, grown.T) * reach:
        view[1:] |= view[:-1]
        view[:-1] |= view[1:]
    return grown


def are_areas(plane: Array, values: Array) -> bool:
    """Whether most of these values fill areas, as labels do, and are not edges or noise."""
    if min(plane.shape) < 3:
        return True
    return bool(np.isin(values, _area_values(plane)).mean() >= 0.75)


def _area_values(plane: Array) -> Array:
    """Return the values that have a quarter of their pixels at the corner of a flat 2 x 2 block."""
    corner = plane[:-1, :-1]
    is_flat = (corner == plane[1:, :-1]) & (corner == plane[:-1, 1:]) & (corner == plane[1:, 1:])
    values, areas = _counted(plane)
    flat_values, flat_areas = _counted(corner[is_flat])
    return np.asarray(flat_values[4 * flat_areas >= areas[values.searchsorted(flat_values)]])


def _counted(values: Array) -> tuple[Array, Ints]:
    if values.dtype != np.uint8:
        return np.unique(values, return_counts=True)
    counts = np.bincount(values.ravel())
    return np.flatnonzero(counts), counts[counts > 0]


def read_labels(labels: Array, values: Array, usual: Kind | None) -> tuple[Kind, Bools]:
    """Take every label but 0. `values` are those that occur, in order."""
    own = values[(values != 0) & (values != IGNORE)]
    is_usual = usual in (Kind.LABELS, Kind.LABELS_AND_IGNORE)
    if values[0] != 0 and own.size and own.tolist() != [1] and not (is_usual and own.size == 1):
        raise doubt(f"it holds {_listed(values)} and no 0, so any could be the background")
    if IGNORE in values and values[-1] == IGNORE:
        kind, objects = Kind.LABELS_AND_IGNORE, (labels != 0) & (labels != IGNORE)
    else:
        kind, objects = Kind.LABELS if (own > 1).any() else Kind.OTHER, labels != 0
    if usual is Kind.WHITE and (kind is Kind.LABELS_AND_IGNORE or own.size > 1):
        raise doubt(f"it holds {_listed(values)}, but most masks of its folder are white on black")
    return kind, objects


def read_bytes(plane: Bytes, counts: Ints, usual: Kind | None) -> tuple[Kind, Bools]:
    """Read 8-bit values, which can be labels or gray levels."""
    values = np.flatnonzero(counts)
    if _are_labels(plane, values, usual):
        return read_labels(plane, values, usual)
    if usual is Kind.LABELS and values.tolist() == [0, IGNORE]:
        raise doubt("its 255 could be an object or mean 'ignore', since its folder holds labels")
    return read_levels(plane, counts, usual)


def _are_labels(plane: Bytes, values: Ints, usual: Kind | None) -> bool:
    own = values[(values != 0) & (values != IGNORE)]
    if not own.size:
        return usual is Kind.LABELS_AND_IGNORE
    if usual in (Kind.LABELS, Kind.LABELS_AND_IGNORE):
        return bool(own[-1] < DARK) or are_areas(plane, own)
    if usual is Kind.RANKS:
        return bool(values[-1] == 1)
    if values[-1] == IGNORE:
        return bool(values[0] == 0 and own[0] < DARK and own[-1] < CUT) and are_areas(plane, own)
    if own[-1] > CUT:  # then only a count 1, 2, 3, ... tells labels from ranks
        return own.size >= 0.9 * own[-1] and are_areas(plane, own)
    return own.size == 1 or (own[-1] < DARK and usual is None) or are_areas(plane, own)


def read_levels(levels: Bytes, counts: Ints, usual: Kind | None) -> tuple[Kind, Bools]:
    """Read gray levels, and refuse those of a photo or a saliency map."""
    values = np.flatnonzero(counts)
    top = values[-1]
    if top == 0 or (top < DARK and usual is not None):
        return Kind.OTHER, np.zeros(levels.shape, bool)
    if values.tolist() in ([0, 127, 255], [0, 128, 255]) and usual is not Kind.RANKS:
        raise doubt(f"it holds {_listed(values)}, so its gray could be a rank or mean 'unknown'")
    if top <= CUT + DARK and usual is not Kind.RANKS:
        paint = np.median(levels[levels > top // 2])
        if paint <= CUT + _NOISE:  # the usual cut would leave nothing, or only noise
            levels = np.minimum(levels * (255 / paint), 255).round().astype(np.uint8)
            return Kind.OTHER, _cut(levels, histogram(levels), usual)[1]
    return _cut(levels, counts, usual)


def _cut(levels: Bytes, counts: Ints, usual: Kind | None) -> tuple[Kind, Bools]:
    values = np.flatnonzero(counts)
    is_white = counts[_GRAY:_WHITE].sum() <= _MOST_GRAY * counts[_GRAY:].sum()
    if values[0] >= _WHITE or (is_white and not 2 < values.size <= _MOST_RANKS):
        return Kind.WHITE, levels > CUT
    ranks = _ranks(levels)
    if values.size <= _MOST_RANKS and values[0] == 0 and values[-1] < _WHITE:
        if usual is not Kind.RANKS and ((ranks > _NOISE) & (ranks < DARK)).any():
            raise doubt(f"it holds {_listed(values)}, which could be labels or gray levels")
    elif not is_white:
        _refuse_shading(levels, values, ranks)
    if _is_outlined(levels, ranks):
        raise doubt(
            f"it holds {_listed(values)}, and the brightest looks like an outline to ignore"
        )
    has_gray_object = ((ranks >= DARK) & (ranks < 255 - _NOISE)).any()
    return Kind.RANKS if has_gray_object else Kind.WHITE, levels > CUT


def _is_outlined(levels: Bytes, ranks: Array) -> bool:
    """Whether the cut would keep only a thin band round the gray objects."""
    gray = np.isin(levels, ranks[(ranks >= DARK) & (ranks <= CUT)])
    bright = levels > CUT
    if not (gray.any() and bright.any()):
        return False
    around = near(gray, 1) & ~gray
    return bool(bright[around].mean() > 0.8 and near(gray, _OUTLINE_WIDTH)[bright].mean() > 0.8)


def _refuse_shading(levels: Bytes, values: Ints, ranks: Array) -> None:
    """Refuse gray that is neither an object's own flat level nor its edge."""
    level = np.arange(256)
    background = ~near(levels >= DARK, 1)
    shaded = ((level >= _GRAY) & (level < _WHITE) & ~_is_rank(ranks))[levels]
    shaded &= ~near(background, _EDGE_WIDTH + 1)
    if values[0] >= DARK or shaded.sum() > _MOST_GRAY * np.count_nonzero(levels >= _GRAY):
        raise doubt(
            f"it holds {_listed(values)} and looks like a saliency map or a photo: "
            "the arguments may be swapped"
        )


def haze(levels: Bytes) -> float:
    """Return the gray that is no rank and no edge, as a share of all that is not black."""
    black, white = levels < DARK // 2, levels > 255 - DARK // 2
    is_edge = near(black, _EDGE_WIDTH) & near(white, _EDGE_WIDTH)
    gray = levels[~(black | white | is_edge)]
    if gray.size:
        gray = gray[~_is_rank(_ranks(levels))[gray]]
    return gray.size / max(int(np.count_nonzero(~black)), 1)


def _ranks(levels: Bytes) -> Array:
    """Return the levels that fill areas, or none if there are more than any mask has."""
    areas = _area_values(levels) if min(levels.shape) >= 3 else np.unique(levels)
    return areas if areas.size <= _MOST_RANKS else areas[:0]


def _is_rank(ranks: Array) -> Bools:
    """Return for each of the 256 levels whether it is one of the ranks, but for noise."""
    return np.asarray((np.abs(np.arange(256)[:, None] - ranks) <= _NOISE).any(axis=1))


def _listed(values: Array) -> str:
    if values.size > 6:
        return f"{values.size} values from {values[0]} to {values[-1]}"
    return ", ".join(map(str, values.tolist()))
