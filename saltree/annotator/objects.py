"""The objects of one picture: from marks to masks, and from results back to marks.

Beside the keys of `select`'s marks, each has the name of its "object" and that object's "class". A
result that the user has accepted is a mark too: a "mask" at the working size, as run lengths.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from skimage import measure, transform

from saltree._internal.types import Bools, Ints
from saltree.datasets import Annotations
from saltree.graph import Hierarchy, Regions
from saltree.graph.operations.paint import to_input_size
from saltree.image import Picture
from saltree.interactive.label import label
from saltree.interactive.mark_file import PlainMark
from saltree.interactive.marks import two_sided
from saltree.interactive.select import select
from saltree.interactive.select.leaves import Leaves
from saltree.interactive.select.selection import Selection
from saltree.interactive.select.views import View

_SPECK = 0.002  # of the picture


def by_object(marks: list[PlainMark]) -> dict[str, list[PlainMark]]:
    objects: dict[str, list[PlainMark]] = {}
    for mark in marks:
        objects.setdefault(mark["object"], []).append(mark)
    return objects


def packed(mask: Bools) -> dict[str, Any]:
    return dict(Annotations.of_masks("", mask.shape, [mask]).objects[0]["segmentation"])


def unpacked(runs: dict[str, Any]) -> Bools:
    return next(Annotations("its marks", tuple(runs["size"]), [{"segmentation": runs}], {}).masks())


def object_mask(h: Hierarchy, guide: Picture | None, marks: list[PlainMark]) -> Bools:
    """Select an object. Marks on an accepted mask go on from that."""
    regions = Regions(h)
    drawn = [
        {key: value for key, value in mark.items() if key not in ("object", "class")}
        for mark in marks
        if "mask" not in mark
    ]
    accepted = next((unpacked(mark["mask"]) for mark in marks if "mask" in mark), None)
    if accepted is None:
        return select(regions, drawn, guide=guide) > 0.5
    small = transform.resize(accepted, regions.picture.grid.working_shape, order=0)
    if not drawn:
        return to_input_size(regions, small.astype(np.float32), guide) > 0.5
    start = Selection.of_mask(Leaves.read(regions), small)
    view = View(h.image_shape, (0, 0, *h.image_shape), guide, start)
    return view.after(*two_sided(h.image_shape, drawn)).painted() > 0.5


def objects_like(
    h: Hierarchy, examples: Sequence[tuple[Hierarchy, Ints]], taken: Bools
) -> list[tuple[int, Bools]]:
    """Label a picture from examples, and return each connected part that is not mostly `taken`.

    A part is its class, and its mask at the working size.
    """
    grid = h.picture.grid
    classes, is_taken = grid.sample(label(h, examples=examples)), grid.sample(taken)
    parts = measure.label(classes)
    large = np.flatnonzero(np.bincount(parts.ravel())[1:] >= _SPECK * parts.size) + 1
    masks = (parts == number for number in large)
    return [(int(classes[mask][0]), mask) for mask in masks if is_taken[mask].mean() < 0.5]
