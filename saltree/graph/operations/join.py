"""Several hierarchies in one graph and back, and the read of a graph of any number of them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import networkx as nx
import numpy as np

from saltree.errors import HierarchyError
from saltree.graph.hierarchy import Hierarchy
from saltree.graph.regions import Regions
from saltree.graph.schema import EXPECTED_IOU
from saltree.graph.storage import is_simple, put_copy, read_bulk
from saltree.graph.values import WeightedGraph
from saltree.image.working import WorkingPicture

#: The graph attribute of a joint graph that holds its `Parts`.
PARTS = "parts"


@dataclass(frozen=True, repr=False)
class Parts:
    """The graph attributes of each hierarchy in a joint graph, with its picture and labels."""

    attributes: tuple[dict[str, Any], ...]

    def __repr__(self) -> str:
        return f"<{len(self.attributes)} hierarchies>"


def join(hierarchies: Iterable[Hierarchy]) -> nx.Graph:
    """Put several hierarchies into one graph, such as the frames of a video.

    Node n of hierarchy i becomes the node ``(i, n)``. No edge joins the parts yet: add your own,
    or call `link_nearest`. Until then, `infer` gives each part the values that it would get alone.

    Parameters
    ----------
    hierarchies : list of Hierarchy
        They can differ in size and structure, and stay unchanged.

    Returns
    -------
    networkx.Graph
        A copy of all nodes and edges with their attributes. `split` takes it apart again.

    Raises
    ------
    HierarchyError
        If the list is empty, or holds something that is not a hierarchy.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 10)
    >>> joint = saltree.join([h, h])
    >>> len(joint), joint.nodes[1, h.root]["area"]
    (38, 240000)
    """
    if isinstance(hierarchies, nx.Graph):
        raise HierarchyError("join takes a list of hierarchies; got one graph")
    joint, attributes = nx.Graph(), []
    for part, h in enumerate(hierarchies):
        read_bulk(h)
        attributes.append(dict(h.graph))
        put_copy(joint, h, {node: (part, node) for node in h})
    if not attributes:
        raise HierarchyError("there is no hierarchy to join")
    joint.graph[PARTS] = Parts(tuple(attributes))
    return joint


def split(joint: nx.Graph) -> list[Hierarchy]:
    """Take a graph that `join` made apart again.

    Parameters
    ----------
    joint : networkx.Graph
        The joint graph. It stays unchanged.

    Returns
    -------
    list of Hierarchy
        Part i holds the nodes ``(i, n)`` as n, and the edges among them, with the attributes that
        they have in `joint`. Edges between parts, and nodes of no part, are left out.

    Raises
    ------
    HierarchyError
        If `join` did not make the graph.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 10)
    >>> joint = saltree.join([h, h])
    >>> joint.nodes[1, 0]["note"] = "checked"
    >>> saltree.split(joint)[1].nodes[0]["note"]
    'checked'
    """
    if not is_joint(joint):
        raise HierarchyError(f"expected a graph that saltree.join made; got {joint!r:.60}")
    parts = [Hierarchy() for _ in joint.graph[PARTS].attributes]
    names: list[dict[Any, Any]] = [{} for _ in parts]
    for node, part in part_numbers(joint).items():
        names[part][node] = node[1]
    for h, attributes, own in zip(parts, joint.graph[PARTS].attributes, names, strict=True):
        h.graph.update(attributes)
        put_copy(h, joint, own)
    return parts


def is_joint(graph: nx.Graph) -> bool:
    return is_simple(graph) and isinstance(graph.graph.get(PARTS), Parts)


def forget_estimates(graph: nx.Graph) -> None:
    """Drop the ``expected_iou`` of a hierarchy, or of each part of a joint graph."""
    graph.graph.pop(EXPECTED_IOU, None)
    if is_joint(graph):  # new dicts, since copies of the graph share the old ones
        old = graph.graph[PARTS].attributes
        kept = ({name: notes[name] for name in notes if name != EXPECTED_IOU} for notes in old)
        graph.graph[PARTS] = Parts(tuple(kept))


def part_numbers(joint: nx.Graph) -> dict[Any, int]:
    """Return the part of each node that belongs to one."""
    numbers = range(len(joint.graph[PARTS].attributes))
    pairs = (node for node in joint if isinstance(node, tuple) and len(node) == 2)
    return {node: int(node[0]) for node in pairs if node[0] in numbers}


def read_graph(graph: nx.Graph | Regions) -> WeightedGraph:
    """Read all nodes of a hierarchy, of a joint graph or of any other graph."""
    parts: list[Regions] = []
    names: list[Any] = []
    if is_joint(graph):
        parts = [_read_part(number, h) for number, h in enumerate(split(graph))]
        names = [(i, node) for i, part in enumerate(parts) for node in part.nodes.tolist()]
    elif _claims_to_be_hierarchy(graph):
        parts = [Regions.of(graph)]
        if not parts[0].other_nodes:
            return WeightedGraph.of_regions(parts[0])
        graph, names = parts[0].graph, parts[0].nodes.tolist()
    if not isinstance(graph, nx.Graph):
        raise HierarchyError(f"expected a networkx graph; got {type(graph).__name__}")
    regions = set(names)
    others = [node for node in graph if node not in regions]
    names += sorted(filter(_is_integer, others))
    names += [node for node in others if not _is_integer(node)]
    fits = all(_is_integer(node) and abs(int(node)) < 2**63 for node in names)
    nodes = np.fromiter(names, np.int64 if fits else object, len(names))
    return WeightedGraph(graph, nodes, [graph.nodes[node] for node in names], parts)


def _claims_to_be_hierarchy(graph: nx.Graph) -> bool:
    """A broken one is then refused, and not read as a plain graph."""
    if not is_simple(graph):
        return isinstance(graph, Regions)
    return isinstance(graph, Hierarchy) or isinstance(graph.graph.get("picture"), WorkingPicture)


def _read_part(number: int, h: Hierarchy) -> Regions:
    try:
        return Regions(h)
    except HierarchyError as error:
        raise HierarchyError(f"part {number} of the joint graph: {error}") from None


def _is_integer(node: Hashable) -> bool:
    return isinstance(node, Integral) and not isinstance(node, bool)
