"""What a learned energy reads from a graph, and the networks that make its terms of that.

Model files hold weights for these inputs, so none may change its meaning or its place.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from saltree._internal.types import Floats, Ints
from saltree.errors import HierarchyError
from saltree.graph import Regions
from saltree.graph.operations.values import WeightedGraph
from saltree.graph.schema import STACK, TREE
from saltree.graph.table import Table
from saltree.inference import Energy

#: The logarithm of a term stays within this, so that no system is too hard for any solver.
LOG_LIMIT = 9.0


class Terms(NamedTuple):
    """The evidence, the edges, and the inputs of each network: of the nodes, then of each kind."""

    evidence: Floats
    first: Ints
    second: Ints
    inputs: list[Floats]

    def energy(self, networks: Sequence[Floats]) -> Energy:
        logs = []
        for inputs, network in zip(self.inputs, networks, strict=True):
            if inputs.shape[1] != network.shape[1] - 2:
                raise HierarchyError(
                    f"the learned fusion was fitted to {network.shape[1] - 2} inputs, and this "
                    f"graph's attributes give {inputs.shape[1]}"
                )
            logs.append(hidden(network, inputs) @ network[:, -1])
        return self.energy_of(np.concatenate(logs))

    def energy_of(self, logs: Floats) -> Energy:
        n, values = len(self.evidence), np.exp(logs.clip(-LOG_LIMIT, LOG_LIMIT), dtype=np.float64)
        edges, free = (self.first, self.second, values[n:]), np.full(n, np.nan)
        return Energy(np.arange(n), self.evidence, values[:n], *edges, free)


def hidden(network: Floats, inputs: Floats) -> Floats:
    return np.asarray(np.tanh(inputs @ network[:, :-2].T + network[:, -2]))


def read_terms(
    regions: Regions,
    scores: Floats,
    kinds: Sequence[str],
    attributes: Sequence[str],
    edge_attributes: Sequence[str],
) -> tuple[Terms, Table]:
    """Return the terms, and their edges."""
    regions.require("the learned fusion", TREE, STACK)
    nodes = np.column_stack([*_node_inputs(regions, scores), *(regions[k] for k in attributes)])
    read = WeightedGraph.of_regions(regions)
    sets = [read.edges(kind) for kind in kinds]
    listed = [edges for own in sets for edges in own]
    first, second = (
        np.concatenate([np.empty(0, np.int64), *(edges[end] for edges in listed)]) for end in (0, 1)
    )
    name = regions.nodes.item
    table = Table(
        [data for edges in listed for data in edges.table.data],
        lambda k: f"edge {(name(first[k]), name(second[k]))}",
    )
    inputs = np.column_stack(
        [
            *_edge_inputs(regions, nodes, first, second),
            _given(table, "weight", 1),
            _given(table, "boundary", 0) / regions["perimeter"][[first, second]].min(axis=0),
            *(np.nan_to_num(table.partial(each)) for each in edge_attributes),
        ]
    )
    stops = np.cumsum([sum(len(edges.table) for edges in own) for own in sets], dtype=int)
    evidence = np.array(scores, np.float64)
    return Terms(evidence, first, second, [nodes, *np.split(inputs, stops)[:-1]]), table


def _node_inputs(regions: Regions, scores: Floats) -> list[Floats]:
    area, score = regions["area"], regions.rescale(scores)
    return [
        score,
        regions.over_ancestors(score, "mean"),
        np.log(area / area[-1]),
        np.log(area / area[regions.parent]),
        regions["border"] / regions["perimeter"],
        np.hypot(*(regions.position - 0.5).T),
        regions.is_leaf * 1.0,
        np.full(len(regions), float(regions.structure == STACK)),
    ]


def _edge_inputs(regions: Regions, nodes: Floats, first: Ints, second: Ints) -> list[Floats]:
    area, lab = regions["area"], regions["lab"]
    small, large = np.where(area[first] <= area[second], (first, second), (second, first))
    return [
        nodes[small],
        nodes[large],
        np.abs(nodes[small, 0] - nodes[large, 0]),
        np.log1p(np.linalg.norm(lab[small] - lab[large], axis=1)),
    ]


def _given(edges: Table, name: str, default: float) -> Floats:
    """Read an attribute that edges of a user's own kind may all lack."""
    if not any(name in data for data in edges.data):
        return np.full(len(edges), float(default))
    return np.nan_to_num(edges.partial(name), nan=default)
