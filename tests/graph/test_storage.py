"""The read of edges, against networkx's own."""

import networkx as nx
import numpy as np
import pytest

import saltree
from saltree.errors import HierarchyError


def weights_by_edge(h):
    energy = saltree.energy(h, "area", inclusion=1, adjacency=1)
    return dict(zip(zip(energy.first, energy.second, strict=True), energy.coupling, strict=True))


@pytest.mark.parametrize("value", [7.5, 3, True, np.float32(0.25), np.float64(2), np.array(4.0)])
def test_each_edit_of_a_weight_is_seen(photo, value):
    h = saltree.bpt(photo, 150)
    for edge in list(h.edges)[::600]:
        h.edges[edge]["weight"] = value
        expected = {(min(u, v), max(u, v)): w for u, v, w in h.edges(data="weight") if w}
        assert weights_by_edge(h) == expected
    assert weights_by_edge(nx.subgraph_view(h, filter_edge=lambda *_: True)) == expected


@pytest.mark.parametrize("value", ["1", None, np.nan, np.inf, [1.0], np.ones(1), 1j, -1, 10**400])
def test_a_bad_weight_is_named(tree, value):
    u, v = list(tree.edges)[5]
    tree.edges[u, v]["weight"] = value
    with pytest.raises(HierarchyError, match=rf"edge \({u}, {v}\)"):
        weights_by_edge(tree)
