import copy

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given

import saltree
from saltree import io
from saltree.errors import FormatError, HierarchyError
from tests.pictures import pyramids, trees


def contents(graph):
    """Return all attributes as text, which shows their types."""
    edges = ((frozenset((u, v)), data) for u, v, data in graph.edges(data=True))
    items = [*graph.nodes(data=True), *edges]
    return {key: {name: repr(value) for name, value in data.items()} for key, data in items}


@given(trees() | pyramids())
def test_a_hierarchy_comes_back_with_its_types(h):
    nodes, edges = io.to_pandas(h)
    assert nodes.index.tolist() == sorted(h)
    for data in h.nodes.values():
        if data.get("label") is None:
            data.pop("label", None)
    assert contents(io.from_pandas(nodes[::-1], edges[::-1])) == contents(h)
    theirs = nx.from_pandas_edgelist(edges, edge_attr=True if h.edges else None)
    assert nx.utils.edges_equal(theirs.edges(data="weight"), h.edges(data="weight"))


@pytest.fixture
def odd():
    graph = nx.Graph([(3, "a", {"source": "me"}), ("a", (0, 1), {"n": 2}), (3, 3, {"ok": True})])
    graph.add_node(3, node=1, vector=np.array([0.5, 2.0]), note={"a": None}, count=7, text="=1")
    return graph


def test_any_names_and_attributes_come_back(odd):
    nodes, edges = io.to_pandas(odd)
    assert nodes.loc[3, "vector[1]"] == 2
    assert contents(io.from_pandas(nodes, edges)) == contents(odd)


def test_frames_without_edits_change_nothing(odd):
    odd.add_node(5, vector=np.ones(2, np.float32), count=np.int8(1), gap=np.nan, at=(np.nan, 1.0))
    odd.add_node(6, gap=3, count=None)
    assert io.to_pandas(odd)[0]["count"].dropna().to_dict() == {3: 7, 5: 1}
    before = contents(odd)
    io.update_from_pandas(odd, *io.to_pandas(odd))
    assert contents(odd) == before


def test_edits_are_matched_by_node(tree):
    h = tree.prune(5)
    saltree.score(h, np.ones((len(h), 2), np.float32), "feature")
    expected, (nodes, edges) = copy.deepcopy(h), io.to_pandas(h)
    first = h.leaves[0]
    nodes["double"] = 2 * nodes["area"]
    nodes.loc[first, ["lab(1)", "feature[0]", "altitude"]] = [-5.0, 4.0, None]
    edges = edges[edges["kind"] == "adjacency"].assign(weight=0.25)
    columns = ["double", "lab(1)", "feature[0]", "altitude"]
    swapped = edges.rename(columns={"source": "target", "target": "source"})
    io.update_from_pandas(h, nodes[columns].sample(frac=1, random_state=0).reset_index(), swapped)

    for data in expected.nodes.values():
        data["double"] = 2 * data["area"]
    for data in expected.edges.values():
        data["weight"] = 0.25 if data["kind"] == "adjacency" else data["weight"]
    data = expected.nodes[first]
    data.update(lab=(data["lab"][0], -5.0, data["lab"][2]), feature=np.float32([4, 1]))
    del data["altitude"]
    assert contents(h) == contents(expected)


def test_a_new_pair_adds_an_edge(odd):
    edges = pd.DataFrame({"source": [3], "target": [(0, 1)], "kind": "similar"})
    io.update_from_pandas(odd, edges=edges.set_index(["source", "target"]))
    assert odd.edges[(0, 1), 3] == {"kind": "similar"}


def test_columns_are_node_values(tree):
    joint = saltree.join([tree, tree.prune(4)])
    nodes, _ = io.to_pandas(joint)
    result = saltree.infer(joint, nodes["area"].sort_values())
    np.testing.assert_array_equal(result.mean, saltree.infer(joint, "area").mean)


@pytest.mark.parametrize(
    ("columns", "error", "cause"),
    [
        ({"area": [1, 2]}, FormatError, "never by position"),
        ({"node": [0, 0], "area": [1, 2]}, FormatError, "node 0 twice"),
        ({"node": [0, None], "area": [1, 2]}, FormatError, "has no node"),
        ({"node": [0, 99], "area": [1, 2]}, HierarchyError, "no node 99"),
        ({"node": [0, 1], "lab(0)": [1, None]}, FormatError, "'lab' of node 1 has an empty cell"),
        ({"node": [0, 1], "new[1]": [1, 2]}, FormatError, "one whole 'new'"),
        ({"node": [0, 1], "lab": [1, 2], "lab(0)": [1, 2]}, FormatError, "one whole 'lab'"),
        ({"node": [0, 1], "note:json": ["1", "{"]}, FormatError, "'note' of node 1 cannot be read"),
        ({"node": [0, 1], 0: [1, 2]}, FormatError, "as text"),
    ],
)
def test_a_bad_frame_is_refused_and_changes_nothing(tree, columns, error, cause):
    before = contents(tree)
    with pytest.raises(error, match=cause):
        io.update_from_pandas(tree, pd.DataFrame(columns))
    assert contents(tree) == before


@pytest.mark.parametrize("is_joint", [False, True])
@pytest.mark.parametrize("old", ["inclusion", "adjacency"])
@pytest.mark.parametrize("new", ["similar", None, "the other"])
def test_a_hierarchys_edges_keep_their_kind(tree, old, new, is_joint):
    graph = saltree.join([tree, tree]) if is_joint else tree
    before, (nodes, edges) = contents(graph), io.to_pandas(graph)
    if new == "the other":
        (new,) = {"inclusion", "adjacency"} - {old}
    edges.loc[edges.index[edges["kind"] == old][-1], "kind"] = new
    with pytest.raises(HierarchyError, match=f"the kind of the {old} edge"):
        io.update_from_pandas(graph, nodes.assign(mine=1), edges.assign(weight=0.5))
    assert contents(graph) == before


@pytest.mark.parametrize(
    ("kind", "cause"), [("inclusion", "more than one parent"), ("adjacency", "no one partition")]
)
def test_a_new_edge_cannot_break_a_hierarchy(tree, kind, cause):
    leaf = next(node for node in tree.leaves if not tree.has_edge(node, tree.root))
    before, edges = contents(tree), pd.DataFrame({"source": [leaf], "target": tree.root})
    with pytest.raises(HierarchyError, match=cause):
        io.update_from_pandas(tree, edges=edges.assign(kind=kind))
    assert contents(tree) == before


def test_a_new_level_cannot_break_a_stack(stack):
    before = contents(stack)
    with pytest.raises(HierarchyError, match="one level below"):
        io.update_from_pandas(stack, pd.DataFrame({"node": stack.leaves[:1], "level": 2}))
    assert contents(stack) == before


def test_own_edges_and_those_of_plain_graphs_may_change_their_kind(tree):
    tree.add_edge("ground", 0, kind="prior")
    for graph, (u, v) in ((tree, ("ground", 0)), (cut := tree.cut(2), next(iter(cut.edges)))):
        io.update_from_pandas(graph, edges=pd.DataFrame({"source": [u], "target": v, "kind": "x"}))
        assert graph.edges[u, v]["kind"] == "x"


def test_ids_that_pandas_made_floats_stay_integers():
    graph = nx.empty_graph(2)
    io.update_from_pandas(graph, edges=pd.DataFrame({"source": [0.0], "target": [1.0]}))
    assert repr(list(graph.edges)) == "[(0, 1)]"


@pytest.mark.parametrize("kind", [nx.DiGraph, nx.MultiGraph])
def test_directed_and_parallel_edges_are_refused(kind):
    with pytest.raises(HierarchyError, match=kind.__name__):
        io.to_pandas(kind([(0, 1)]))
