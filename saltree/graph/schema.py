"""The vocabulary of a hierarchy graph, and its edges as networkx takes them."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from saltree._internal.types import Floats, Ints

INCLUSION = "inclusion"
ADJACENCY = "adjacency"
EDGE_KINDS = (INCLUSION, ADJACENCY)

TREE = "tree"
STACK = "stack"
PYRAMID = "pyramid"
STRUCTURES = {TREE: "merge tree", STACK: "stack of partitions", PYRAMID: "pyramid"}

#: The graph attribute that holds the name and options of the builder.
BUILDER = "builder"
#: The graph attribute that records the steps from the scores to the saliency.
FUSION = "fusion"

ADJACENCY_SCOPES = ("all", "leaves")
NODE_ATTRIBUTES = ("area", "centroid", "bbox", "lab", "perimeter", "border")
RESERVED_ATTRIBUTES = (*NODE_ATTRIBUTES, "altitude", "level", "source")

#: The Lab distance at which the weight of a new adjacency edge falls to 1/e.
SIGMA_COLOR = 10.0

Edge = tuple[int, int, dict[str, Any]]


def inclusion_edges(children: Ints, parents: Ints) -> Iterator[Edge]:
    for child, parent in zip(children.tolist(), parents.tolist(), strict=True):
        yield child, parent, {"kind": INCLUSION, "weight": 1.0}


def adjacency_edges(first: Ints, second: Ints, length: Floats, lab_gap: Floats) -> Iterator[Edge]:
    weights = np.exp(-np.square(lab_gap).sum(axis=1) / SIGMA_COLOR**2)
    columns = first, second, np.rint(length).astype(np.int64), weights
    for u, v, boundary, weight in zip(*(column.tolist() for column in columns), strict=True):
        yield u, v, {"kind": ADJACENCY, "weight": weight, "boundary": boundary}
