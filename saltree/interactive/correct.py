"""Corrections of any model's map by marks."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from saltree._internal.options import check_number
from saltree._internal.types import Floats
from saltree.errors import OptionError
from saltree.graph import Hierarchy, Regions
from saltree.graph.schema import CORRECTION, SALIENCY, STACK, TREE, UNCORRECTED
from saltree.image import ImageLike
from saltree.inference.energy import read_energy
from saltree.inference.infer import solve
from saltree.inference.strokes import Stroke, clamps_of_strokes
from saltree.interactive.marks import MarkLike, grown_box, two_sided
from saltree.models.estimate import note_estimate
from saltree.models.fusion.derivation import Shift, add_step
from saltree.models.fusion.fuse import read_saliency, render


def correct(
    h: Hierarchy | Regions,
    foreground: Stroke | None = None,
    background: Stroke | None = None,
    *,
    marks: Iterable[MarkLike] = (),
    clicks: Iterable[MarkLike] = (),
    box: ArrayLike | None = None,
    reach: float = 10.0,
    guide: ImageLike | None = None,
) -> Floats:
    """Move a scored graph's ``saliency`` to 1 and 0 under marks, and return the new map.

    Inference spreads each mark's pull to related and similar regions, and the rest of the map
    stays. The change is kept as ``correction``. A further call replaces it, so pass all marks.

    Parameters
    ----------
    h : Hierarchy or Regions
        A merge tree or stack that a model has scored. It is changed in place.
    foreground, background : array, path or list of points, optional
        Strokes, as in `saltree.infer`.
    marks : list
        As in `saltree.label`, with the labels True and False. The newest mark on a leaf counts,
        and all are newer than those of the other keywords.
    clicks : list of (row, column, bool)
        Further marks. A click overrules `foreground` and `background` on its leaf.
    box : (top, left, bottom, right), optional
        Regions whose centroid lies outside it go to 0, unless they are marked as foreground.
        It grows to hold the `marks` and `clicks` that are True.
    reach : float
        The strength of both kinds of edge. 0 changes only the leaves under the strokes.
    guide : image, optional
        The full-size picture. Without it, the edges of a map above the working size are coarser
        than those that `saltree.saliency` gave.

    Returns
    -------
    ndarray of float32, H x W
        The corrected map, in 0-1.

    Raises
    ------
    HierarchyError
        If no model has scored the graph, or it is a pyramid.
    OptionError
        If a mark leaves the image, or `reach` is negative.

    See Also
    --------
    saltree.select : Choose any object, salient or not.

    Examples
    --------
    >>> import saltree
    >>> _, h = saltree.saliency(saltree.demo_photo(), return_graph=True)
    >>> float(saltree.correct(h, foreground=[(60, 290), (160, 290)])[160, 290])
    1.0
    """
    check_number("reach", reach, zero=True)
    regions = Regions.of(h)
    regions.require("a correction", TREE, STACK)
    saliency = read_saliency(regions)
    # An earlier correction is replaced, unless a model has scored the graph anew since.
    is_corrected = UNCORRECTED in regions.data[0] and np.array_equal(
        regions[UNCORRECTED] + regions[CORRECTION], saliency
    )
    if is_corrected:
        saliency = regions[UNCORRECTED]
    grid = regions.picture.grid
    sides = clamps_of_strokes(regions, foreground, background)
    parsed = two_sided(grid.shape, marks, box=box, clicks=clicks)
    for mark in parsed:
        leaves = regions.labels.layers[0][grid.cell_of(*mark.pixels.T)]
        if mark.kind == "point" and mark.label and leaves[0] < 0:
            raise OptionError(f"the click at {mark.pixels[0].tolist()} is outside this subtree")
        sides[regions.nodes.searchsorted(leaves[leaves >= 0])] = mark.label
    up, down = pulls(regions, sides, reach).T
    change = up * (1 - saliency) - down * saliency
    if (corners := grown_box(parsed)) is not None:
        start, end = corners.reshape(2, 2) - 0.5
        is_outside = ((regions["centroid"] < start) | (regions["centroid"] > end)).any(axis=1)
        change = np.where(is_outside & (sides != 1), -saliency, change)
    regions.write(CORRECTION, change)
    regions.write(SALIENCY, saliency + change)
    regions.write(UNCORRECTED, saliency)
    if not is_corrected:
        add_step(regions.graph, Shift(CORRECTION))
    note_estimate(regions)
    return render(regions, guide=guide)


def pulls(regions: Regions, sides: Floats, reach: float, tol: float = 1e-10) -> Floats:
    """Return two columns in 0-1: each row's pull toward the foreground, and the background.

    `sides` is 1 or 0 for a marked row, and else NaN. `reach` is the strength of both kinds of edge.
    """
    energy = read_energy(regions, np.zeros(len(regions)), inclusion=reach, adjacency=reach)
    held = np.column_stack([sides, 1 - sides])
    return solve(replace(energy, evidence=np.zeros(held.shape), clamped=held), tol=tol).mean
