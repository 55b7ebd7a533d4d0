from operator import attrgetter

import networkx as nx
import numpy as np
import pytest

import saltree
from saltree.errors import CueError, HierarchyError, OptionError


def edges_of(h, kind="adjacency"):
    return [(u, v) for u, v, own in h.edges(data="kind") if own == kind]


def weights_of(h, kind="adjacency"):
    return [h.edges[edge]["weight"] for edge in edges_of(h, kind)]


def test_edges_take_a_dict_an_array_a_name_and_a_number(tree):
    edges = edges_of(tree)
    expected = [float(u * v) for u, v in edges]
    nx.set_edge_attributes(tree, dict(zip(edges, expected, strict=True)), "mine")
    for given in ({(v, u): u * v for u, v in edges}, np.array(expected), expected, "mine"):
        saltree.weigh(tree, 7)
        assert set(weights_of(tree)) == {7}
        saltree.weigh(tree, given)
        assert weights_of(tree) == expected
    assert set(weights_of(tree, "inclusion")) == {1}


def test_node_values_give_the_gaussian_of_their_difference(tree):
    built = weights_of(tree)
    saltree.weigh(tree, 0)
    saltree.weigh(tree, "lab", sigma=10)
    np.testing.assert_allclose(weights_of(tree), built)
    saltree.weigh(tree, {node: node for node in tree})
    squared = np.array([(u - v) ** 2 for u, v in edges_of(tree)])
    np.testing.assert_allclose(weights_of(tree), np.exp(-squared / squared.mean()))


def test_own_kinds_and_plain_graphs_are_weighed(tree):
    tree.add_edge("background", 0, kind="prior")
    saltree.weigh(tree, {(0, "background"): 3}, kind="prior")
    assert tree.edges[0, "background"]["weight"] == 3
    with pytest.raises(CueError, match="among the regions"):
        saltree.weigh(tree, lambda a, b: 1, kind="prior")
    cut = tree.cut(5)
    cut.remove_node("background")
    saltree.weigh(cut, "boundary")
    assert all(data["weight"] == data["boundary"] for *_, data in cut.edges(data=True))


def test_bad_weights_are_refused_and_change_nothing(tree):
    before, edges = weights_of(tree), edges_of(tree)
    for given, cause in [
        (dict.fromkeys(edges[1:], 1), "is given no weight"),
        (-np.ones(len(edges)), "0 or more"),
        (np.ones(3), "edges or 23 nodes"),
        ("nothing", "name of an attribute"),
        (dict.fromkeys(tree.leaves, 1), "node 12 has no value"),
    ]:
        with pytest.raises(HierarchyError, match=cause):
            saltree.weigh(tree, given)
    with pytest.raises(OptionError, match="sigma="):
        saltree.weigh(tree, "boundary", sigma=3)
    with pytest.raises(OptionError, match="no edge has"):
        saltree.weigh(tree, 1, kind="similar")
    with pytest.raises(OptionError, match="both the nodes and the edges"):
        saltree.weigh(nx.cycle_graph(3), [1, 2, 3], kind=None)
    assert weights_of(tree) == before


@pytest.mark.parametrize("area", [lambda region, key="area": region[key], attrgetter("area")])
def test_a_function_that_needs_one_region_is_for_the_nodes(tree, area):
    saltree.weigh(tree, "area")
    expected = weights_of(tree)
    saltree.weigh(tree, 0)
    saltree.weigh(tree, area)
    assert weights_of(tree) == expected
