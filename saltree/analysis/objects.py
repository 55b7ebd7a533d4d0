"""The whole objects of a scored graph, and the nodes that make them up."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from saltree._internal.options import check_count, check_share
from saltree._internal.types import Bools, Floats, Ints
from saltree.analysis.grouping import group_leaves
from saltree.graph import Hierarchy, Regions
from saltree.graph.arrays.trees import owners
from saltree.graph.cut import label_image
from saltree.graph.operations.paint import map_painting, working_map
from saltree.graph.schema import PYRAMID
from saltree.metrics import binarize
from saltree.models.scoring import read_saliency

_SPECK = 2e-4  # of the picture: about 5 x 5 pixels in 400 x 300


@dataclass(frozen=True, eq=False)
class SalientObject:
    """A whole object that `top_objects` found.

    Parameters
    ----------
    node : int
        The single node that matches it best, by intersection over union, of those that reach into
        no other object.
    score : float
        The mean of the map over the object's pixels.
    bbox : tuple of int
        Its top, left, bottom and right in the pixels of the input. The last two lie outside it.
    mask : H x W array of bool
        Its pixels, at the size of the input.
    nodes : list of int
        The fewest nodes whose pixels are exactly the object's, the largest first. It is
        ``[node]`` where one node is the object. In a pyramid they are all of one layer.

    Examples
    --------
    >>> import saltree
    >>> square = np.pad(np.ones((8, 8), bool), 8)
    >>> _, h = saltree.saliency(square, "soh", return_graph=True)
    >>> found = top_objects(h)[0]
    >>> found.bbox, found.nodes == [found.node]
    ((8, 8, 16, 16), True)
    """

    node: int
    score: float
    bbox: tuple[int, int, int, int]
    mask: Bools = field(repr=False)
    nodes: list[int] = field(repr=False)


def top_objects(h: Hierarchy, n: int = 5, *, min_share: float = 0.05) -> list[SalientObject]:
    """Return up to `n` whole, disjoint objects of a scored graph, the most salient first.

    The leaves above the map's Otsu threshold are grouped into objects. Two large parts that touch
    stay apart if their boundary is short and its adjacency edges have a low ``weight``. Pieces of
    like color on both sides of a thin gap are one object. Objects are ranked by their mass, which
    is the sum of the map over their pixels. One below 0.02% of the picture is a speck, and is
    left out.

    Parameters
    ----------
    h : Hierarchy
        A tree, stack or pyramid whose nodes have ``saliency``.
    n : int
        The most objects to return.
    min_share : float
        Leave out objects whose mass is below this share of the first one's.

    Returns
    -------
    list of SalientObject
        It is empty if nothing stands out.

    Raises
    ------
    HierarchyError
        If the graph is not scored.
    OptionError
        If an option is out of range.

    Examples
    --------
    >>> import saltree
    >>> square = np.pad(np.ones((8, 8), bool), 8)
    >>> _, h = saltree.saliency(square, "soh", return_graph=True)
    >>> [int(found.mask.sum()) for found in top_objects(h)]
    [64]
    """
    check_count("n", n)
    check_share("min_share", min_share)
    regions = Regions(h)
    saliency = working_map(regions, read_saliency(regions), map_painting(regions.structure))
    bright = binarize(saliency / max(1, saliency.max()))
    salient = regions.is_leaf & (regions.pool(bright) > 0.5)
    if not salient.any():
        return []
    objects, area = group_leaves(regions, salient), regions["area"]
    sizes = np.bincount(objects[salient], area[salient])
    masses = np.bincount(objects[salient], (area * regions.pool(saliency))[salient])
    ranked = np.argsort(-masses, kind="stable")
    ranked = ranked[sizes[ranked] >= _SPECK * area[-1]]
    ranked = ranked[masses[ranked] >= min_share * masses[ranked].max(initial=0)]
    labels = label_image(regions, np.isin(objects, ranked), objects)
    return [_describe(regions, labels, k, float(masses[k] / sizes[k])) for k in ranked[:n]]


def _describe(regions: Regions, labels: Ints, label: int, score: float) -> SalientObject:
    """Find the nodes of one object, in a working-size image of all objects."""
    pixels = labels == label
    sizes, hits = regions.gather(regions.labels.counts), _count(regions, pixels)
    iou = hits / (sizes + np.count_nonzero(pixels) - hits)
    iou[_count(regions, labels >= 0) > hits] = 0
    best = np.flatnonzero(iou == iou.max())[-1]  # of a stack's copies the highest, as in `rows`
    rows = _fewest_rows(regions, hits == sizes, sizes)
    rows = rows[np.argsort(-regions["area"][rows], kind="stable")]
    boxes = regions["bbox"][rows].astype(int)
    top, left, bottom, right = np.append(boxes[:, :2].min(0), boxes[:, 2:].max(0)).tolist()
    return SalientObject(
        node=int(regions.nodes[best]),
        score=score,
        bbox=(top, left, bottom, right),
        mask=regions.picture.grid.enlarge(pixels),
        nodes=regions.nodes[rows].tolist(),
    )


def _count(regions: Regions, pixels: Bools) -> Floats:
    """Count some working pixels in each row. Unlike a pooled mean, this is free of rounding."""
    found = regions.labels.layers[:, pixels]
    return regions.gather(np.bincount(found.ravel(), minlength=len(regions.labels.counts)))


def _fewest_rows(regions: Regions, inside: Bools, sizes: Floats) -> Ints:
    """Return the fewest rows that cover the same pixels as all rows `inside` an object."""
    if regions.structure != PYRAMID:
        return np.flatnonzero(owners(regions.parent, inside) == np.arange(len(regions)))
    layers = [rows[inside[rows]] for rows, _ in regions.partitions()]
    whole = [rows for rows in layers if sizes[rows].sum() == sizes[layers[0]].sum()]
    return min(reversed(whole), key=len)
