"""Any number of labels, spread from marks by one inference on the graph."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from saltree._internal.types import Array, Floats
from saltree.errors import OptionError
from saltree.graph import Hierarchy, Regions
from saltree.graph.operations.paint import to_input_size, working_map
from saltree.image import ImageLike
from saltree.inference.energy import read_energy
from saltree.inference.infer import solve
from saltree.interactive.marks import Label, MarkLike, parse_marks
from saltree.interactive.select import select


@dataclass(frozen=True, eq=False)
class Labelling:
    """What lies behind a label image.

    Parameters
    ----------
    labels : tuple
        The labels, sorted.
    scores : ndarray
        A row for each region, in ascending order of id, and a column for each label.
    next_click : (row, column) or None
        Where one more click would help most. None if every leaf is marked.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo())
    >>> saltree.label(h, [(140, 290, "cup"), (20, 580, "table")], return_details=True)[1].labels
    ('cup', 'table')
    """

    labels: tuple[Label, ...]
    scores: Floats = field(repr=False)
    next_click: tuple[int, int] | None


def label(
    h: Hierarchy | Regions,
    marks: Iterable[MarkLike] = (),
    *,
    guide: ImageLike | None = None,
    return_details: bool = False,
) -> Any:
    """Give each pixel one of the labels of some marks.

    Parameters
    ----------
    h : Hierarchy or Regions
        The graph, which is not changed.
    marks : list
        Clicks as (row, column, label), or dicts of a "label" and a "point", "line", "box" or
        "mask". The newer wins.
    guide : image, optional
        The full-size picture. Above the working size, the edges then follow it.
    return_details : bool
        Return a `Labelling` too.

    Returns
    -------
    ndarray, H x W
        The label of each pixel.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo())
    >>> int(saltree.label(h, [(140, 290, 7), (20, 580, 0)])[140, 290])
    7
    """
    regions = Regions.of(h)
    grid = regions.picture.grid
    parsed = parse_marks(marks, grid.shape)
    labels = sorted({mark.label for mark in parsed})
    if not labels:
        raise OptionError("there is nothing to label from; give marks")
    marked = np.full(grid.shape, -1)
    held = np.full((len(regions), len(labels)), np.nan)
    for mark in parsed:
        pixels = mark.pixels
        if mark.box is not None:
            pixels = np.argwhere(select(regions, box=mark.box) > 0.5)
        marked[tuple(pixels.T)] = labels.index(mark.label)
        leaves = regions.labels.layers[0][grid.cell_of(*pixels.T)]
        held[regions.nodes.searchsorted(leaves)] = np.eye(len(labels))[labels.index(mark.label)]
    energy = read_energy(regions, np.zeros(len(regions)), edges="adjacency", confidence=1e-6)
    energy = replace(energy, evidence=np.zeros(held.shape), clamped=held)
    scores = solve(energy, "direct").mean
    best = to_input_size(regions, working_map(regions, scores.argmax(axis=1), "leaves"), guide)
    image: Array = np.array(labels)[np.where(marked < 0, best.astype(int), marked)]
    doubt = np.where(regions.is_leaf, (1 - scores.max(axis=1)) * regions["area"], 0)
    row, column = np.argwhere(regions.mask(int(doubt.argmax())))[0].tolist()
    return (image, Labelling(tuple(labels), scores, (row, column))) if return_details else image
