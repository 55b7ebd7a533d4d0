"""One merge tree from several of the same picture."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, get_args

import networkx as nx
import numpy as np

from saltree._internal.options import check_choice
from saltree._internal.types import Floats, Ints
from saltree.errors import HierarchyError
from saltree.graph.adjacency import has_contours
from saltree.graph.arrays.partition import Boundaries, Partition, main_holders, overlaps
from saltree.graph.arrays.trees import common_ancestors
from saltree.graph.build import assemble_tree, merges_by_rank
from saltree.graph.cut import label_image
from saltree.graph.hierarchy import Hierarchy
from saltree.graph.regions import Regions
from saltree.graph.schema import CONTOUR, DECODER, LOOKS, TREE, WEIGHTS_OF, network_attributes
from saltree.graph.values import NodeValues, node_numbers

Combination = Literal["mean", "min", "max"]


def combine(
    trees: Iterable[Hierarchy],
    how: Combination = "mean",
    *,
    values: NodeValues | None = None,
    n_regions: int | None = None,
    adjacency: str = "all",
) -> Hierarchy:
    """Combine merge trees of one picture into a new one.

    It has the leaves of the first tree. In each other tree, such a leaf stands for the leaf there
    that holds most of it. Each tree gives the boundary between two leaves the height of its lowest
    region that holds both. Regions then merge across the boundary whose combined height is lowest,
    and that is the merge's ``altitude``.

    Parameters
    ----------
    trees : list of Hierarchy
        Merge trees of the whole picture. Their leaves and working sizes may differ.
    how : {"mean", "min", "max"}
        How the heights combine. With "min" a boundary is high only if it is in every tree, and
        with "max" if it is in any.
    values : str, cue or function of one Region, optional
        The height of each region, such as ``"altitude"``, which is raised to the highest one below
        it. The default suits trees whose altitudes have different units: the merge that leaves k
        regions has log(N / k), where N is the most leaves of any tree, and a leaf has 0.
    n_regions : int, optional
        Keep only the top of the tree, with so many leaves.
    adjacency : {"all", "leaves"}
        Give adjacency edges to the regions of every cut, or to the leaves only.

    Returns
    -------
    Hierarchy
        A new merge tree, as from `saltree.from_merges`, whose leaf k is ``trees[0].leaves[k]``.
        It has the first tree's picture, layers and ``looks``, the attributes that a network gave
        it, and its edges' ``contour``. Scores and edits are not kept.

    Raises
    ------
    HierarchyError
        If a graph is no merge tree, or is a subtree, or is of another picture than the first.

    References
    ----------
    J. Cousty, L. Najman, Y. Kenmochi and S. Guimarães, "Hierarchical segmentations with graphs:
    quasi-flat zones, minimum spanning trees, and saliency maps", JMIV 60(4), 2018.

    Examples
    --------
    >>> import numpy as np, saltree
    >>> row, labels = np.zeros((1, 4)), [[0, 1, 2, 3]]
    >>> a = saltree.from_merges(row, labels, [[0, 1], [2, 4], [3, 5]], [1, 5, 6])
    >>> b = saltree.from_merges(row, labels, [[2, 3], [1, 4], [0, 5]], [1, 5, 6])
    >>> saltree.combine([a, b], values="altitude").cut(2).graph["labels"].tolist()
    [[4, 4, 5, 5]]
    """
    check_choice("how", how, get_args(Combination))
    if isinstance(trees, nx.Graph) or not (reads := [Regions.of(tree) for tree in trees]):
        raise HierarchyError("expected a list of merge trees, as in combine([a, b])")
    for regions in reads:
        regions.require("combining", TREE)
    lead, heights = reads[0], []
    n_leaves = max(len(regions.labeled) for regions in reads)
    holders = [main_holders(*leaf_overlaps(lead, regions))[0] for regions in reads]
    leaves = Partition.measure(lead.picture, lead.cut(len(lead.labeled)).labels)
    first, second, _ = leaves.boundaries
    for regions, holder in zip(reads, holders, strict=True):
        lowest = common_ancestors(regions.parent, holder[first], holder[second])
        heights.append(_heights(regions, values, n_leaves)[lowest])
    combined = getattr(np, how)(heights, axis=0)
    children, causes = merges_by_rank(leaves, first, second, combined)
    names, notes = network_attributes(lead.graph), lead.graph.graph
    means = {name: lead[name][lead.is_leaf] for name in names if name in lead.data[0]}
    contours = _crack_contours(lead, leaves) if has_contours(lead) else None
    h = assemble_tree(
        leaves, children, combined[causes], n_regions, adjacency, contours=contours, means=means
    )
    h.graph.update({name: notes[name] for name in (DECODER, WEIGHTS_OF, LOOKS) if name in notes})
    return h


def _crack_contours(regions: Regions, leaves: Partition) -> Floats:
    """Give each crack the contour of the edge between its leaves, or 0 if there is none."""
    edges, leaf = regions.adjacency.among(regions.is_leaf), np.cumsum(regions.is_leaf) - 1
    stored = Boundaries(leaf[edges.first], leaf[edges.second], edges.partial(CONTOUR, 0))
    first, second = np.sort([leaves.cracks.first, leaves.cracks.second], axis=0)
    return np.append(stored.length, 0)[stored.find(Boundaries(first, second, leaves.cracks.length))]


def _heights(regions: Regions, values: NodeValues | None, n_leaves: int) -> Floats:
    if values is not None:
        return regions.over_descendants(node_numbers(regions, values, "values"), "max")
    n_left = len(regions.labeled) - np.cumsum(~regions.is_leaf)
    return np.where(regions.is_leaf, 0, np.log(n_leaves / n_left))


def check_covers_picture(regions: Regions) -> None:
    if regions.labels.counts[-1]:
        raise HierarchyError("a hierarchy must cover the picture here, and a subtree does not")


def leaf_overlaps(ours: Regions, theirs: Regions) -> tuple[Ints, Ints, Floats]:
    """Return the rows of the leaves of two hierarchies that share pixels, and how many."""
    a, b = ours.picture.grid, theirs.picture.grid
    if a.shape != b.shape:
        raise HierarchyError(
            f"the hierarchies must be of one picture; got shapes {a.shape} and {b.shape}"
        )
    if not ours.picture.is_like(theirs.picture):
        raise HierarchyError("the hierarchies must be of one picture, but their pixels differ")
    # Each cell between the edges of both grids lies in one working pixel of either.
    rows, columns = map(np.union1d, a.edges, b.edges)
    images = []
    for regions in (ours, theirs):
        check_covers_picture(regions)
        image = label_image(regions, regions.is_leaf, np.arange(len(regions)))
        images.append(image[regions.picture.grid.cell_of(rows[:-1, None], columns[:-1])])
    return overlaps(images[0], images[1], (rows, columns))
