"""Any number of labels, from marks and examples. docs/guides/labelling.md has the method."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias, overload

import numpy as np

from saltree._internal.messages import listing
from saltree._internal.options import check_flag, check_number
from saltree._internal.types import Array, Bools, Floats, Ints
from saltree.cues.likeness import Examples, Likeness, network_of
from saltree.errors import OptionError
from saltree.graph import Hierarchy, Regions
from saltree.graph.operations.paint import to_input_size
from saltree.graph.schema import STACK, TREE
from saltree.image import ImageLike
from saltree.image.masks import LabelImage
from saltree.image.masks.names import enter_label
from saltree.inference.energy import is_missing
from saltree.inference.infer import solve
from saltree.interactive.label.energy import label_energy
from saltree.interactive.marks import Label, Mark, MarkLike, deepest_pixel, parse_marks
from saltree.interactive.select import select

MarksOrImage: TypeAlias = "Iterable[MarkLike] | ImageLike | LabelImage"


@dataclass(frozen=True, eq=False)
class Labelling:
    """What lies behind a result of `saltree.label`.

    Parameters
    ----------
    labels : tuple
        The label of each column of `scores`.
    scores : ndarray
        A row for each region, in ascending order of id, as `saltree.paint` takes them. They are
        in 0-1, and an inner node has the mean of its pixels.
    next_click : (row, column) or None
        Where one more click would help most: in the middle of the largest doubt. It is None if no
        leaf is in doubt.
    image : LabelImage
        The result as numbers, with their names. Its method ``write`` saves it.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo())
    >>> clicks = [(140, 290, "cup"), (20, 580, "table")]
    >>> details = saltree.label(h, clicks, return_details=True)[1]
    >>> details.labels, details.scores.shape, details.image.names
    (('cup', 'table'), (199, 2), {1: 'cup', 2: 'table'})
    """

    labels: tuple[Label, ...]
    scores: Floats = field(repr=False)
    next_click: tuple[int, int] | None
    image: LabelImage = field(repr=False)


@overload
def label(
    h: Hierarchy | Regions,
    marks: MarksOrImage = ...,
    *,
    examples: Examples | Likeness | None = ...,
    reach: float = ...,
    guide: ImageLike | None = ...,
    return_details: Literal[False] = ...,
) -> Array: ...
@overload
def label(
    h: Hierarchy | Regions,
    marks: MarksOrImage = ...,
    *,
    examples: Examples | Likeness | None = ...,
    reach: float = ...,
    guide: ImageLike | None = ...,
    return_details: Literal[True],
) -> tuple[Array, Labelling]: ...
def label(
    h: Hierarchy | Regions,
    marks: MarksOrImage = (),
    *,
    examples: Examples | Likeness | None = None,
    reach: float = 1.0,
    guide: ImageLike | None = None,
    return_details: bool = False,
) -> Array | tuple[Array, Labelling]:
    """Give each pixel a class or an instance, from a few marks or from labelled pictures.

    Marked leaves are clamped. Every other leaf is pulled toward the labels of the marked leaves
    and the examples that it resembles, and toward its neighbors. One inference solves for all
    labels. No call remembers an earlier one, so pass all the marks each time.

    Parameters
    ----------
    h : Hierarchy or Regions
        A merge tree or stack, which is never changed. An object tree needs the fewest marks. The
        edges' ``weight`` counts, and so do a network's features, if the nodes have them.
    marks : list, or a partial label image
        Plain JSON, oldest first. A marked pixel has the label of its newest mark. A label is a
        name or an integer from 0 up. Each mark is one of these:

        - ``(row, column, label)`` or ``{"point": (row, column), "label": label}``: a click.
        - ``{"line": [(row, column), ...], "label": label}``: a stroke through these points.
        - ``{"mask": H x W array or file, "label": label}``: any pixels.
        - ``{"labels": array, file or LabelImage}``: many labels. What is -1, masked or
          transparent has none.
        - ``{"box": (top, left, bottom, right), "label": label}``: one object, which
          `saltree.select` finds with the help of the marks inside. It spreads no further, and the
          object of a smaller box lies over that of a larger one.
    examples : list of (picture or Hierarchy, LabelImage or array), or Likeness, optional
        Labelled pictures, which the marks then correct. For many calls, fit them once with
        `saltree.cues.Likeness.of`.
    reach : float
        The strength of the edges. With 0 there is no inference, and likeness alone decides.
    guide : image, optional
        The full-size picture. Above the working size, the labels' edges then follow it.
    return_details : bool
        Return the nodes' scores, the best place for another click, and a file's form too.

    Returns
    -------
    labels : ndarray, H x W
        Text if every label has a name, and else integers. Outside a subtree, and around boxes
        that are the only marks, it is "" or -1.
    details : Labelling
        With `return_details`.

    Raises
    ------
    OptionError
        If there is no mark and no example, a mark has another form or lies outside the image, or
        new names are mixed with integers.

    See Also
    --------
    saltree.select : Choose one object, with a finer outline.

    Examples
    --------
    >>> import saltree
    >>> photo = saltree.demo_photo()
    >>> labels = saltree.label(saltree.object_tree(photo), [(140, 290, 7), (20, 580, 0)])
    >>> mirrored = saltree.label(saltree.object_tree(photo[:, ::-1]), examples=[(photo, labels)])
    >>> int(labels[150, 280]), int(mirrored[150, -280])
    (7, 7)
    """
    check_number("reach", reach, zero=True)
    check_flag("return_details", return_details)
    regions = Regions.of(h)
    regions.require("labelling", TREE, STACK)
    parsed = parse_marks(_as_list(marks, regions), regions.picture.grid.shape)
    if not (examples is None or isinstance(examples, Likeness)):
        examples = Likeness.of(examples, network_of(regions.graph))
    numbers, names, parsed = _numbered(parsed, examples)
    guide = None if guide is None else regions.picture.read_guide(guide)

    boxes = [mark for mark in parsed if mark.box is not None]
    spreading = [mark for mark in parsed if not any(_serves(mark, box) for box in boxes)]
    cells, held = _marked_leaves(regions, spreading, len(numbers))
    scores = np.zeros(held.shape)
    if examples is not None:
        scores[:, numbers.searchsorted(examples.labels)] = examples(regions)[regions.is_leaf]
    if examples is not None or not is_missing(held).all():
        scores = solve(label_energy(regions, held, scores, reach), "direct").mean.clip(0, 1)

    best = _on_cells(regions, np.where(scores.any(axis=1), scores.argmax(axis=1), -1))
    columns = to_input_size(regions, np.where(cells < 0, best, cells), guide).astype(np.int32)
    scores = regions.gather(_by_id(regions, scores)) / regions["area"][:, None]
    # An outer box often takes in what an inner one holds, so the inner one comes last.
    for box in sorted(boxes, key=lambda mark: -np.prod(np.ptp(_corners(mark), axis=0))):
        chosen = _boxed(regions, box, parsed, guide)
        columns[chosen] = box.label
        cover = regions.pool(chosen)
        scores *= 1 - cover[:, None]
        scores[:, int(box.label)] += cover
    for mark in parsed:
        columns[tuple(mark.pixels.T)] = mark.label

    labels = [names[k] for k in numbers] if names.keys() >= set(numbers) else numbers.tolist()
    none = "" if isinstance(labels[0], str) else -1
    result = np.array([*labels, none])[columns]
    if not return_details:
        return result
    image = LabelImage(np.append(numbers, -1)[columns], names)
    return result, Labelling(tuple(labels), scores, _next_click(regions, scores, held), image)


def _as_list(marks: Any, regions: Regions) -> Any:
    """Make a label image one mark. An array of another shape with three columns holds clicks."""
    shape = np.shape(marks) if hasattr(marks, "shape") else ()
    are_clicks = shape[1:] == (3,) and shape != regions.picture.grid.shape
    is_listed = isinstance(marks, Iterable) and not shape and not isinstance(marks, str)
    return marks if are_clicks or is_listed else [{"labels": marks}]


def _numbered(
    marks: list[Mark], examples: Likeness | None
) -> tuple[Ints, Mapping[int, str], list[Mark]]:
    """Return the labels' numbers and names, and the marks with their places among those."""
    legend = {} if examples is None else {k: examples.names.get(k, "") for k in examples.labels}
    numbers = {}
    for mark in marks:
        if not isinstance(mark.label, str):
            numbers[mark] = enter_label(legend, mark.label, mark.name)
    for name in sorted({mark.label for mark in marks if isinstance(mark.label, str)}):
        if name not in legend.values() and "" in legend.values():
            known = listing(f"{k} ({legend[k] or 'no name'})" for k in sorted(legend))
            raise OptionError(
                f"{name!r} names none of the labels {known}. The result holds integers, since not "
                f"all have a name; so give a new label as an integer, such as {max(legend) + 1}"
            )
        numbers |= {mark: enter_label(legend, None, name) for mark in marks if mark.label == name}
    if not legend:
        raise OptionError("there is nothing to label from; give marks or examples=")
    order = np.array(sorted(legend))
    placed = [replace(mark, label=int(order.searchsorted(numbers[mark]))) for mark in marks]
    return order, {number: name for number, name in legend.items() if name}, placed


def _corners(box: Mark) -> Ints:
    return np.reshape(np.asarray(box.box), (2, 2))


def _in_box(pixels: Ints, box: Mark) -> Bools:
    start, end = _corners(box)
    return np.asarray(((pixels >= start) & (pixels < end)).all(axis=1))


def _serves(mark: Mark, box: Mark) -> bool:
    """Whether a mark is this box, or only shows a part of its object."""
    return mark.label == box.label and bool(_in_box(mark.pixels, box).all())


def _boxed(regions: Regions, box: Mark, marks: list[Mark], guide: ImageLike | None) -> Bools:
    """Select a box's object, with what is marked inside the box."""
    sides = np.zeros((2, *regions.picture.grid.shape), bool)
    for mark in marks:
        sides[int(mark.label == box.label), *mark.pixels[_in_box(mark.pixels, box)].T] = True
    return select(regions, (), box.box, foreground=sides[1], background=sides[0], guide=guide) > 0.5


def _marked_leaves(regions: Regions, marks: list[Mark], n_labels: int) -> tuple[Ints, Floats]:
    """Return the label of each working pixel in a marked leaf, and each leaf's shares, or NaN.

    In a leaf with several labels, each pixel takes that of the nearest mark.
    """
    leaf = _on_cells(regions, np.arange(regions.is_leaf.sum()))
    cells = np.full(leaf.shape, -1)
    for mark in marks:
        cells[regions.picture.grid.cell_of(*mark.pixels.T)] = mark.label
    is_marked = (cells >= 0) & (leaf >= 0)
    counts = np.zeros((regions.is_leaf.sum(), n_labels))
    np.add.at(counts, (leaf[is_marked], cells[is_marked]), 1)
    is_shared = np.append(np.count_nonzero(counts, axis=1) > 1, False)[leaf]
    if is_shared.any():
        from scipy.spatial import KDTree

        # The third coordinate keeps each search within its own leaf.
        places = np.column_stack([np.argwhere(is_shared), leaf[is_shared] * sum(leaf.shape)])
        given = cells[is_shared]
        cells[is_shared] = given[given >= 0][KDTree(places[given >= 0]).query(places)[1]]
        np.add.at(counts, (leaf[is_shared & ~is_marked], cells[is_shared & ~is_marked]), 1)
    with np.errstate(invalid="ignore"):
        return np.where(is_shared, cells, -1), counts / counts.sum(axis=1, keepdims=True)


def _on_cells(regions: Regions, of_leaves: Ints) -> Ints:
    """Paint an integer for each leaf at the working size, and -1 outside a subtree."""
    return np.asarray(regions.labels.table(of_leaves, outside=-1)[regions.labels.layers[0]])


def _by_id(regions: Regions, scores: Floats) -> Floats:
    return regions.labels.table(scores * regions["area"][regions.is_leaf, None], outside=0)


def _next_click(regions: Regions, scores: Floats, held: Floats) -> tuple[int, int] | None:
    doubt = ((1 - scores.max(axis=1)) * regions["area"])[regions.is_leaf] * is_missing(held)
    if doubt.max() < 1e-6:
        return None
    is_inside = _on_cells(regions, np.arange(len(doubt))) == doubt.argmax()
    return deepest_pixel(regions.picture.grid, is_inside)
