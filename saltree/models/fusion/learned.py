"""The fusion "learned": inference with couplings and confidences that were fitted to masks.

Model files hold weights for its inputs, so none may change its meaning or its place.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from saltree._internal.parts import NO_OPTION, set_field
from saltree._internal.types import Floats, Ints
from saltree.errors import HierarchyError, OptionError
from saltree.graph import Regions
from saltree.graph.schema import EDGE_KINDS, STACK, TREE
from saltree.graph.table import Edges, Table
from saltree.graph.values import WeightedGraph
from saltree.inference import Energy, solve
from saltree.models.fusion.base import Fusion, Weights, weights_of

SHIPPED = Path(__file__).parents[1] / "weights" / "learned_fusion.json"
#: The attributes in which the fusion leaves what it found for each edge and each node.
LEARNED_WEIGHT, LEARNED_CONFIDENCE = "learned_weight", "learned_confidence"


@cache
def _shipped() -> Any:
    return _as_tuples(json.loads(SHIPPED.read_text("utf-8")))


def _as_tuples(networks: Any) -> Any:
    return tuple(tuple(map(tuple, np.asarray(each, float).tolist())) for each in networks)


@dataclass(frozen=True, kw_only=True)
class LearnedPropagation(Fusion):
    """The fusion "learned": `saltree.infer` with a fitted weight for each edge and each node.

    One small network gives the confidences, and one for each kind of edge its couplings. Each
    computes exp(sum of v * tanh(w . x + b)) from its inputs x. The results stay in the graph, as
    ``learned_weight`` of the edges and ``learned_confidence`` of the nodes. `saltree.train_fusion`
    fits the networks.

    Parameters
    ----------
    stretch : bool
        Scale the result so that its map spans 0-1.
    kinds : tuple of str
        The kinds of edge that count.
    attributes, edge_attributes : tuple of str
        Further attributes of the nodes and of the edges that the networks read.
    networks : nested tuples of float
        That of the nodes, and then one for each kind. Each has a row (w..., b, v) for each term of
        the sum. The default is fitted to the scores of ``soh`` and ``hp``.

    Notes
    -----
    A node's inputs are its score, scaled to 0-1, and the mean of that over its ancestors; the
    logarithms of its share of the picture and of its parent; the share of its outline on the
    picture's border; its distance from the center; whether it is a leaf; whether the graph is a
    stack; and `attributes`.

    An edge's inputs are those of its smaller and of its larger node; the gap between their scores;
    the logarithm of 1 plus the gap between their colors; its ``weight``; its ``boundary`` over the
    shorter outline; and `edge_attributes`.

    A trained model, such as ``boosted``, refuses the default networks.

    Examples
    --------
    >>> import saltree
    >>> _, h = saltree.saliency(saltree.demo_photo(), "soh", fusion="learned", return_graph=True)
    >>> min(weight for _, _, weight in h.edges(data="learned_weight")) > 0
    True
    """

    name = "learned"

    kinds: tuple[str, ...] = field(default=EDGE_KINDS, metadata=NO_OPTION)
    attributes: tuple[str, ...] = field(default=(), metadata=NO_OPTION)
    edge_attributes: tuple[str, ...] = field(default=(), metadata=NO_OPTION)
    networks: Any = field(default_factory=_shipped, repr=False, metadata=NO_OPTION)

    def __post_init__(self) -> None:
        super().__post_init__()
        for option in ("kinds", "attributes", "edge_attributes"):
            set_field(self, option, checked_names(option, getattr(self, option)))
        try:
            fits = all(each.ndim == 2 and np.isfinite(each).all() for each in self._arrays)
        except (TypeError, ValueError):
            fits = False
        if not fits or len(self._arrays) != 1 + len(self.kinds):
            raise OptionError(
                "networks must be a table for the nodes and one for each kind of edge"
            )
        set_field(self, "networks", _as_tuples(self._arrays))

    @cached_property
    def _arrays(self) -> list[Floats]:
        return [np.array(each, np.float64) for each in self.networks]

    def _energy(self, regions: Regions, scores: Floats) -> tuple[Energy, Table]:
        """Return the energy, and its edges."""
        reads = self.kinds, self.attributes, self.edge_attributes
        terms, edges = read_terms(regions, scores, *reads)
        return terms.energy(self._arrays), edges

    def fuse(self, regions: Regions, scores: Floats) -> Floats:
        energy, edges = self._energy(regions, scores)
        forget_terms(regions)
        regions.write(LEARNED_CONFIDENCE, energy.confidence)
        edges.write(LEARNED_WEIGHT, energy.coupling)
        return solve(energy).mean

    def weights(self, regions: Regions, scores: Floats) -> Weights:
        return weights_of(self._energy(regions, scores)[0])


def has_shipped_networks(fusion: Fusion) -> bool:
    return isinstance(fusion, LearnedPropagation) and fusion.networks == _shipped()


def forget_terms(regions: Regions) -> None:
    """Remove what an earlier learned fusion has left in the graph."""
    if LEARNED_CONFIDENCE in regions.data[0]:
        regions.erase([LEARNED_CONFIDENCE])
        for *_, data in regions.graph.edges(data=True):
            data.pop(LEARNED_WEIGHT, None)


def checked_names(option: str, names: Any) -> tuple[str, ...]:
    listed = (names,) if isinstance(names, str) else names
    if not isinstance(listed, list | tuple) or not all(isinstance(each, str) for each in listed):
        raise OptionError(f"{option} takes a list of names; got {names!r:.60}")
    return tuple(dict.fromkeys(listed))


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
    table = Edges.joined(regions.nodes, [edges for own in sets for edges in own])
    first, second = table.first, table.second
    inputs = np.column_stack(
        [
            *_edge_inputs(regions, nodes, first, second),
            _given(table, "weight", 1),
            _given(table, "boundary", 0) / regions["perimeter"][[first, second]].min(axis=0),
            *(table.partial(each, 0) for each in edge_attributes),
        ]
    )
    stops = np.cumsum([sum(map(len, own)) for own in sets], dtype=int)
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
    return edges.partial(name, default) if name in edges else np.full(len(edges), float(default))
