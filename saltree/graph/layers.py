"""A pyramid from label images that need not nest."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from saltree._internal.types import Floats, Ints
from saltree.graph.assemble import check_tree_options
from saltree.graph.boundaries import Boundaries
from saltree.graph.hierarchy import Hierarchy
from saltree.graph.partition import Partition, contact
from saltree.graph.raster import Labels, Picture
from saltree.graph.schema import INCLUSION, PYRAMID, adjacency_edges


def assemble_pyramid(picture: Picture, layers: Sequence[Ints]) -> Hierarchy:
    """Make the graph of working-size label images, finest first, each numbered from 0."""
    check_tree_options(None, "all", max(int(labels.max()) + 1 for labels in layers))
    partitions = [Partition.measure(picture, each) for each in (*layers, np.zeros_like(layers[0]))]
    starts = np.cumsum([0, *map(len, partitions)]).tolist()
    labels = Labels(np.stack([each + start for each, start in zip(layers, starts, strict=False)]))
    h = Hierarchy(structure=PYRAMID, adjacency="all", picture=picture, labels=labels)
    for level, (partition, start) in enumerate(zip(partitions, starts, strict=False)):
        moments, (first, second, length) = partition.moments, partition.boundaries
        perimeter = moments.border + contact(partition.boundaries, len(partition))
        attributes = (data | {"level": level} for data in moments.attributes(perimeter))
        h.add_nodes_from(enumerate(attributes, start))
        gap = moments.lab[first] - moments.lab[second]
        h.add_edges_from(adjacency_edges(first + start, second + start, length, gap))

    rows, columns = picture.grid.edges
    cell_areas = np.outer(np.diff(rows), np.diff(columns)).ravel().astype(np.float64)
    for (fine, coarse), start in zip(pairwise(partitions), starts, strict=False):
        parents, fractions = _main_holders(fine, coarse, cell_areas)
        h.add_edges_from(
            (start + child, start + parent, {"kind": INCLUSION, "weight": share, "fraction": share})
            for child, (parent, share) in enumerate(
                zip(parents.tolist(), fractions.tolist(), strict=True)
            )
        )
    return h


def _main_holders(fine: Partition, coarse: Partition, cell_areas: Floats) -> tuple[Ints, Floats]:
    """Return the region that holds most of each fine one, counted on from those, and its share."""
    child, parent, overlap = Boundaries.summed(
        fine.labels.ravel().astype(np.int64),
        coarse.labels.ravel().astype(np.int64) + len(fine),
        cell_areas,
    )
    order = np.lexsort((parent, -overlap, child))
    best = order[child[order].searchsorted(np.arange(len(fine)))]
    return parent[best], overlap[best] / fine.moments.area
