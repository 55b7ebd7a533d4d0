"""The marks that `label`, `select` and `correct` share: points, lines, boxes and masks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from saltree._internal.arrays import finite_numbers
from saltree._internal.types import Bools, Ints
from saltree.errors import OptionError
from saltree.image.grid import Grid, read_box
from saltree.image.masks import Mask
from saltree.image.masks.labels import read_partial
from saltree.image.masks.mask import check_fits
from saltree.inference.strokes import Stroke, line_pixels, points_of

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
        image = read_partial(fields[kind])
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


def deepest_pixel(grid: Grid, mask: Bools) -> tuple[int, int]:
    """Return the input's pixel for a click in the middle of a mask at the working size."""
    from scipy.ndimage import distance_transform_edt

    depth = distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1]
    row, column = np.unravel_index(depth.argmax(), depth.shape)
    return int(grid.edges[0][row]), int(grid.edges[1][column])
