"""The marks that `label`, `select` and `correct` share: points, lines, boxes and masks."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from saltree._internal.arrays import finite_numbers
from saltree._internal.types import Bools, Floats, Ints
from saltree.errors import OptionError
from saltree.graph import Regions
from saltree.image.grid import read_box
from saltree.image.masks import LabelImage, Mask
from saltree.image.masks.mask import check_fits
from saltree.inference.strokes import Stroke, line_pixels, points_of, stroke_pixels

#: A click as (row, column, label), or a dict such as ``{"line": points, "label": "sky"}``.
MarkLike: TypeAlias = "Sequence[Any] | Mapping[str, Any] | Mark"
Label: TypeAlias = int | str

_KINDS = ("point", "line", "box", "mask", "labels")
_FORMS = (
    'a mark is (row, column, label), {"labels": label image}, or a dict of a "label" and one of '
    '"point", "line", "box" and "mask"'
)


@dataclass(frozen=True, eq=False)
class Mark:
    """One checked mark, in pixels of the input."""

    kind: str  # "point", "line", "box" or "mask"
    label: Label
    pixels: Ints  # a (row, column) for each, and none for a box
    box: Ints | None = None
    name: str = ""  # that of its integer label, if a label image gave one


def parse_marks(marks: Iterable[MarkLike], shape: tuple[int, int]) -> list[Mark]:
    """Check a list of marks, and keep their order. A label image gives a mask for each label."""
    if isinstance(marks, str | Mapping) or not isinstance(marks, Iterable):
        raise OptionError(f"marks come as a list, in which {_FORMS}; got {marks!r:.60}")
    return [mark for given in marks for mark in _parse(given, shape)]


def two_sided(
    shape: tuple[int, int],
    marks: Iterable[MarkLike] = (),
    *,
    foreground: Stroke | None = None,
    background: Stroke | None = None,
    box: ArrayLike | None = None,
    clicks: Iterable[MarkLike] = (),
) -> list[Mark]:
    """Check the marks of one object, whose labels are True and False. The keywords are oldest."""
    strokes = ((True, foreground), (False, background))
    parsed = [Mark("line", side, points_of(one, shape)) for side, one in strokes if one is not None]
    for each in ([] if box is None else [{"box": box}], clicks, marks):
        parsed += parse_marks(each, shape)
    for mark in parsed:
        if mark.label not in (0, 1):
            raise OptionError(
                f"a mark's label is True inside the object and False outside; got {mark.label!r}. "
                "saltree.label takes any labels"
            )
        if mark.kind == "box" and not mark.label:
            raise OptionError("a box lies around the object, so its label cannot be False")
    replaced = [mark for mark in parsed if mark.kind == "box"][:-1]
    return [replace(mark, label=bool(mark.label)) for mark in parsed if mark not in replaced]


def grown_box(marks: Sequence[Mark]) -> Ints | None:
    """Return the box among `two_sided` marks, widened to hold the pixels that are inside."""
    box = next((mark.box for mark in marks if mark.box is not None), None)
    if box is None:
        return None
    held = np.vstack([box[:2], box[2:] - 1, *(mark.pixels for mark in marks if mark.label)])
    return np.append(held.min(axis=0), held.max(axis=0) + 1)


def _parse(given: MarkLike, shape: tuple[int, int]) -> Iterator[Mark]:
    if isinstance(given, Mark):
        yield given
        return
    if isinstance(given, Mapping):
        fields = {"label": True, **given} if "box" in given else dict(given)
    elif isinstance(given, list | tuple | np.ndarray) and len(given) == 3:
        fields = {"point": given[:2], "label": given[2]}
    else:
        fields = {}
    kind = next((kind for kind in _KINDS if kind in fields), "")
    if fields.keys() != ({kind} if kind == "labels" else {kind, "label"}):
        raise OptionError(f"{_FORMS}; got {given!r:.60}")
    if kind == "labels":
        image = LabelImage.read(fields[kind])
        check_fits(image.values.shape, shape, "the label image")
        for label in np.unique(image.values[image.values >= 0]).tolist():
            pixels = np.argwhere(image.values == label)
            yield Mark("mask", label, pixels, name=image.names.get(label, ""))
    elif kind == "box":
        corners = read_box(fields[kind], shape).ravel()
        yield Mark(kind, _label(fields["label"]), np.empty((0, 2), np.int64), corners)
    else:
        yield Mark(kind, _label(fields["label"]), _pixels(kind, fields[kind], shape))


def _label(given: Any) -> Label:
    label = given.item() if isinstance(given, np.generic) else given
    if isinstance(label, float) and label.is_integer():  # as in an array of clicks
        label = int(label)
    if (isinstance(label, str) and label) or (
        isinstance(label, Integral) and 0 <= int(label) < 2**30
    ):
        return label if isinstance(label, str) else int(label)
    raise OptionError(f"a mark's label is a name, or an integer from 0 up; got {given!r:.60}")


def _pixels(kind: str, given: Any, shape: tuple[int, int]) -> Ints:
    if kind == "mask":
        marked = Mask.read(given).objects
        check_fits(marked.shape, shape, "a mark's mask")
        return np.argwhere(marked)
    is_line = kind == "line" and isinstance(given, list | tuple | np.ndarray) and len(given)
    points = [finite_numbers(point, 2) for point in (given if is_line else [given])]
    if any(point is None for point in points) or (kind == "line" and not is_line):
        form = "a list of (row, column) points" if kind == "line" else "(row, column)"
        raise OptionError(f"a {kind} is {form}; got {given!r:.60}")
    return line_pixels(np.array(points), shape, "click" if kind == "point" else kind)


#: A row, a column, and whether that pixel belongs to the object.
Click = tuple[float, float, bool]
_Pixel = tuple[int, int]

# The networks compare each of `Marks.points` with each region, so their number is limited.
_MOST_CLICKS, _MOST_OF_STROKES = 48, 12


@dataclass(frozen=True)
class Marks:
    """The marked pixels of the input, each once, with the clicks first and in their order."""

    pixels: Ints
    inside: Bools
    cells: tuple[Ints, Ints]  # the same pixels at the working size
    n_clicks: int
    box: Ints | None

    @cached_property
    def points(self) -> Ints:
        """The indices of a sample: the first click inside, the latest, and some of each stroke."""
        first = np.flatnonzero(self.inside[: self.n_clicks])[:1]
        chosen = [np.union1d(first, np.arange(self.n_clicks)[-_MOST_CLICKS:])]
        for side in (True, False):
            places = self.n_clicks + np.flatnonzero(self.inside[self.n_clicks :] == side)
            count = min(math.ceil(len(places) / 8), _MOST_OF_STROKES)
            spread = places[(2 * np.arange(count) + 1) * len(places) // max(2 * count, 1)]
            chosen.append(np.roll(spread, -(count // 2)))  # the middle comes first
        return np.concatenate(chosen)

    @property
    def is_empty(self) -> bool:
        return self.box is None and not self.inside.any()

    def only(self, kept: Bools) -> "Marks":
        """Return the box and some of the pixels."""
        cells, n_clicks = (self.cells[0][kept], self.cells[1][kept]), kept[: self.n_clicks].sum()
        return Marks(self.pixels[kept], self.inside[kept], cells, int(n_clicks), self.box)

    def impose(self, selection: Floats) -> Floats:
        """Clear the map outside the box, and put each marked pixel on its side."""
        if self.box is not None:
            top, left, bottom, right = self.box
            selection[:top] = selection[bottom:] = selection[:, :left] = selection[:, right:] = 0
        selection[tuple(self.pixels.T)] = self.inside
        return selection


def read_marks(
    regions: Regions,
    clicks: Iterable[Click],
    box: ArrayLike | None = None,
    foreground: Stroke | None = None,
    background: Stroke | None = None,
) -> Marks:
    """Check the marks. Of several on one pixel the last counts, and clicks come after strokes."""
    grid, labels = regions.picture.grid, regions.labels.layers[0]
    clicked: dict[_Pixel, bool] = {}
    for pixel, side in _clicks(clicks, grid.shape):
        if labels[grid.cell_of(*pixel)] < 0:
            if side:
                raise OptionError(f"the click at {pixel} is outside this subtree")
        elif clicked.get(pixel) != side:  # a mere repeat must not change the order of the clicks
            clicked.pop(pixel, None)
            clicked[pixel] = side
    pixels, inside = stroke_pixels(foreground, background, grid.shape)
    pixels = np.vstack([pixels, *clicked])
    inside = np.append(inside, list(clicked.values())).astype(bool)
    last = len(pixels) - 1 - np.unique((pixels @ [grid.shape[1], 1])[::-1], return_index=True)[1]
    kept = np.roll(np.sort(last[labels[grid.cell_of(*pixels[last].T)] >= 0]), len(clicked))
    pixels, inside = pixels[kept], inside[kept]
    corners = None if box is None else _box(box, grid.shape, pixels[inside])
    return Marks(pixels, inside, grid.cell_of(*pixels.T), len(clicked), corners)


def _clicks(clicks: Iterable[Click], shape: tuple[int, int]) -> Iterator[tuple[_Pixel, bool]]:
    if isinstance(clicks, str) or not isinstance(clicks, Iterable):
        raise OptionError(f"clicks is a list of (row, column, True or False); got {clicks!r:.60}")
    for click in clicks:
        given = finite_numbers(click, 3)
        if given is None or given[2] not in (0, 1):
            raise OptionError(
                f"each of the clicks is (row, column, True or False); got {click!r:.60}"
            )
        row, column = round(given[0]), round(given[1])
        if not (0 <= row < shape[0] and 0 <= column < shape[1]):
            raise OptionError(
                f"the click's (row, column) ({given[0]:g}, {given[1]:g}) is outside an image of "
                f"shape {shape}"
            )
        yield (row, column), bool(given[2])


def _box(box: ArrayLike, shape: tuple[int, int], held: Ints) -> Ints:
    """Cut the box to the image, and widen it to hold these pixels."""
    start, end = read_box(box, shape)
    return np.append(np.vstack([start, held]).min(axis=0), np.vstack([end, held + 1]).max(axis=0))
