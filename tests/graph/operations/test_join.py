import pickle
import tracemalloc

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import saltree
from saltree.errors import HierarchyError, OptionError
from tests.pictures import pyramids, trees


@given(st.lists(trees() | pyramids(), min_size=1, max_size=3))
def test_split_undoes_join(parts):
    joint = pickle.loads(pickle.dumps(saltree.join(parts)))
    for h, back in zip(parts, saltree.split(joint), strict=True):
        back.validate()
        assert isinstance(back, saltree.Hierarchy)
        assert nx.utils.graphs_equal(h, back)


def test_edits_come_back_and_the_sources_stay(tree, stack):
    joint = saltree.join([tree, stack])
    child, parent = 0, next(stack.tree.predecessors(0))
    joint.nodes[1, 0]["note"] = "checked"
    joint.edges[(1, child), (1, parent)]["weight"] = 7
    joint.add_edges_from([((0, 0), (1, 0)), ("shared", (0, 0))], kind="similar")
    first, second = saltree.split(joint)
    assert nx.utils.graphs_equal(first, tree)
    assert (second.nodes[0]["note"], second.edges[child, parent]["weight"]) == ("checked", 7)
    assert "note" not in stack.nodes[0]
    assert stack.edges[child, parent]["weight"] == 1


def test_what_cannot_be_joined_or_split_is_named(tree):
    for given_, cause in [([], "no hierarchy"), (tree, "a list"), ([tree.cut(3)], "hierarchy")]:
        with pytest.raises(HierarchyError, match=cause):
            saltree.join(given_)
    with pytest.raises(HierarchyError, match=r"saltree\.join made"):
        saltree.split(tree)
    joint = saltree.join([tree, tree])
    joint.remove_node((1, 3))
    with pytest.raises(HierarchyError, match="part 1 of the joint graph"):
        saltree.infer(joint, "area")


def slow_links(points, k, may_link):
    links = {}
    for u, here in points.items():
        others = {v: np.linalg.norm(here - points[v]) for v in points if may_link(u, v)}
        links |= {frozenset((u, v)): others[v] for v in sorted(others, key=others.get)[:k]}
    return links


@given(
    st.lists(trees(), min_size=1, max_size=5),
    st.integers(1, 6),
    st.booleans(),
    st.booleans(),
    st.sampled_from([1, 3, 40]),
)
def test_links_are_those_of_a_search_over_all_pairs(parts, k, across, leaves, width):
    joint = saltree.join(parts)
    before, rng = joint.copy(), np.random.default_rng(k)
    points = {node: 1e6 + rng.random(width) for node in joint}
    new = saltree.link_nearest(joint, points, k, across=across, leaves=leaves, sigma=2)
    if leaves:
        points = {(i, n): points[i, n] for i, h in enumerate(parts) for n in h.leaves}
    links = slow_links(points, k, lambda u, v: u[0] != v[0] if across else u != v)
    expected = {p: np.exp(-d * d / 4) for p, d in links.items() if not before.has_edge(*p)}
    assert {frozenset(e): joint.edges[e]["weight"] for e in new} == pytest.approx(expected)
    assert all(joint.edges[edge]["kind"] == "similar" for edge in new)
    assert all(joint.edges[u, v] == data for u, v, data in before.edges(data=True))
    assert saltree.link_nearest(joint, points, k, across=across, leaves=leaves) == []


def test_the_default_scale_is_that_of_the_distances():
    graph = nx.empty_graph("abcde")
    saltree.link_nearest(graph, {"a": 0, "b": 1, "c": 10, "d": 17}, 1)
    weights = {"ab": np.exp(-1 / 25), "cd": np.exp(-49 / 25)}
    assert {u + v: weight for u, v, weight in graph.edges(data="weight")} == pytest.approx(weights)


def test_equal_values_link_with_weight_1_and_never_to_themselves():
    graph = nx.empty_graph(9)
    saltree.link_nearest(graph, 5, 2)
    assert {weight for *_, weight in graph.edges(data="weight")} == {1}
    assert nx.number_of_selfloops(graph) == 0
    assert min(degree for _, degree in graph.degree) >= 2


def test_linking_needs_no_table_of_all_distances():
    saltree.link_nearest(nx.empty_graph(3), np.eye(3))
    graph, points = nx.empty_graph(5000), np.random.default_rng(0).random((5000, 20))
    tracemalloc.start()
    saltree.link_nearest(graph, points, 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 5000**2 / 10


@pytest.mark.parametrize(
    ("graph", "options", "error", "cause"),
    [
        (nx.empty_graph(2), {"kind": "adjacency"}, OptionError, "other than"),
        (nx.empty_graph(2), {"k": 0}, OptionError, "at least 1"),
        (nx.empty_graph(2), {"sigma": 0}, OptionError, "above 0"),
        (nx.empty_graph(2), {"across": True}, OptionError, "across="),
        (nx.empty_graph(2), {"leaves": True}, OptionError, "leaves="),
        (nx.empty_graph("ab"), {}, HierarchyError, "graph lacks"),
        (nx.empty_graph(2, nx.DiGraph), {}, HierarchyError, "DiGraph"),
    ],
)
def test_bad_links_are_refused(graph, options, error, cause):
    with pytest.raises(error, match=cause):
        saltree.link_nearest(graph, {0: 0, 1: 1}, **options)
    assert not graph.edges
