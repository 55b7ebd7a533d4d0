"""A pyramid from label images that need not nest."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from saltree._internal.types import Floats, Ints
from saltree.graph.adjacency import adjacency_data
from saltree.graph.assemble import check_tree_options
from saltree.graph.boundaries import overlaps
from saltree.graph.filling import complete_edges, put_edges, put_nodes
from saltree.graph.hierarchy import Hierarchy
from saltree.graph.partition import Partition, contact
from saltree.graph.raster import Labels, WorkingPicture
from saltree.graph.schema import INCLUSION, PYRAMID


def assemble_pyramid(picture: WorkingPicture, layers: Sequence[Ints]) -> Hierarchy:
    """Make the graph of working-size label images, finest first, each numbered from 0."""
    check_tree_options(None, "all", max(int(labels.max()) + 1 for labels in layers))
    partitions = [Partition.measure(picture, each) for each in (*layers, np.zeros_like(layers[0]))]
    starts = np.cumsum([0, *map(len, partitions)]).tolist()
    labels = Labels(np.stack([each + start for each, start in zip(layers, starts, strict=False)]))
    h = Hierarchy(structure=PYRAMID, adjacency="all", picture=picture, labels=labels)
    for level, (partition, start) in enumerate(zip(partitions, starts, strict=False)):
        moments, boundaries = partition.moments, partition.boundaries
        perimeter = moments.border + contact(boundaries, len(partition))
        attributes = (data | {"level": level} for data in moments.attributes(perimeter))
        put_nodes(h, enumerate(attributes, start))
        data = adjacency_data(boundaries, moments.lab)
        put_edges(h, boundaries.first + start, boundaries.second + start, data)

    for (fine, coarse), start in zip(pairwise(partitions), starts, strict=False):
        parents, shares = _main_holders(fine, coarse)
        data = [{"kind": INCLUSION, "weight": each, "fraction": each} for each in shares.tolist()]
        put_edges(h, start + np.arange(len(fine)), start + len(fine) + parents, data)
    complete_edges(h)
    return h


def _main_holders(fine: Partition, coarse: Partition) -> tuple[Ints, Floats]:
    """Return the coarse region that holds most of each fine one, and its share."""
    child, parent, overlap = overlaps(fine.labels, coarse.labels, fine.picture.grid)
    order = np.lexsort((parent, -overlap, child))
    best = order[child[order].searchsorted(np.arange(len(fine)))]
    return parent[best], overlap[best] / fine.moments.area
