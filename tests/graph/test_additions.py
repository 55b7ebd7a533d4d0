"""Users' own nodes and edges on a hierarchy."""

import networkx as nx
import numpy as np
import pytest

import saltree
from saltree.errors import HierarchyError

OWN_NODES = ["background", -1, 10**6, ("frame", 2)]


@pytest.fixture(params=["tree", "stack", "pyramid", "leaves"])
def plain(request, scene):
    if request.param == "pyramid":
        return saltree.pyramid(scene, 2)
    if request.param == "leaves":
        return saltree.bpt(scene, 12, adjacency="leaves")
    return request.getfixturevalue(request.param)


def with_additions(plain):
    h = plain.copy()
    h.add_edges_from(nx.non_edges(plain), kind="similar", weight=0.5)
    h.add_edges_from(((node, 0) for node in OWN_NODES), weight=2.0)
    h.add_edge("background", 1, kind="adjacency")
    h.add_edge(-1, "background", kind=["any", "value"])
    h.add_edge(2, 2)
    h.add_node("alone", area="none")
    return h


def test_cues_and_painting_leave_additions_alone(plain):
    h = with_additions(plain)
    h.validate()
    assert (h.root, h.leaves) == (plain.root, plain.leaves)

    def outline(region):
        return sum(region.edge(other)["boundary"] for other in region.neighbors)

    for cue in (saltree.cues.SOH(), saltree.cues.LocalContrast(), outline):
        np.testing.assert_array_equal(saltree.score(h, cue, "x"), saltree.score(plain, cue, "x"))
    np.testing.assert_array_equal(saltree.paint(h, "x"), saltree.paint(plain, "x"))
    assert h.nodes["alone"] == {"area": "none"}
    assert h.nodes["background"] == {}


def test_the_tree_view_holds_only_regions(plain):
    h = with_additions(plain)
    assert nx.utils.graphs_equal(h.tree, plain.tree)
    assert len(h.tree) == len(plain)
    assert "background" not in h.tree
    assert nx.descendants(h.tree, h.root) == set(plain) - {h.root}


def test_additions_are_counted_apart(tree):
    before = repr(tree)
    tree.add_edge("sky", 0)
    assert repr(tree) == before[:-1] + "; other nodes: 1; other edges: 1>"
    assert "<table>" in tree._repr_html_()


@pytest.mark.parametrize("node", OWN_NODES)
def test_an_own_node_has_no_mask(tree, node):
    tree.add_node(node)
    with pytest.raises(HierarchyError, match="is no region"):
        tree.mask(node)


@pytest.mark.parametrize(
    "damage",
    [
        lambda h: h.remove_node(0),
        lambda h: h.remove_node(h.root),
        lambda h: h.remove_edge(0, *h.tree.predecessors(0)),
        lambda h: h.remove_edges_from(list(h.edges(0))),
        lambda h: h.remove_edges_from(list(h.edges(h.root))),
    ],
)
def test_damage_is_refused_among_additions(plain, damage):
    h = with_additions(plain)
    damage(h)
    with pytest.raises(HierarchyError, match=r"node \d+"):
        saltree.paint(h, "area")


@pytest.mark.parametrize("kind", ["adjacency", "inclusion"])
@pytest.mark.parametrize(
    "add",
    [
        lambda h, u, v: h.add_edge(u, v, kind="similar", weight=9),
        lambda h, u, v: h.add_edges_from([(v, u)], kind=None),
        lambda h, u, v: h.add_weighted_edges_from([(u, v, 9)], kind="similar"),
        lambda h, u, v: h.update(edges=[(u, v, {"kind": "similar"})]),
        lambda h, u, v: nx.compose(h, nx.Graph([(u, v, {"kind": "similar"})])),
    ],
)
def test_a_new_edge_does_not_replace_one_of_the_hierarchy(tree, kind, add):
    u, v = next((u, v) for u, v, each in tree.edges(data="kind") if each == kind)
    before = tree.copy()
    with pytest.raises(HierarchyError, match=f"have an {kind} edge"):
        add(tree, u, v)
    assert nx.utils.graphs_equal(tree, before)
    tree.add_edge(u, v, weight=3)
    assert tree.edges[u, v] == before.edges[u, v] | {"weight": 3}


def own_edges(graph):
    return {frozenset((u, v)) for u, v, kind in graph.edges(data="kind") if kind == "mine"}


def structure_of(graph):
    """Return the edges that cues read."""
    edges = graph.edges(data=True)
    return {frozenset((u, v)): data for u, v, data in edges if "boundary" in data}


@pytest.mark.parametrize(
    "derive",
    [lambda h: h.copy(), lambda h: h.prune(6), lambda h: h.subtree(20), lambda h: h.cut(6)],
)
def test_derived_graphs_keep_additions_whose_ends_remain(tree, derive):
    h, plain = tree.copy(), derive(tree)
    h.add_edges_from(nx.non_edges(tree), kind="mine")
    h.add_edges_from((("sky", node) for node in tree), kind="mine")
    h.nodes["sky"]["note"] = "kept"
    derived = derive(h)
    kept = {pair for pair in own_edges(h) if pair <= {"sky", *plain}}
    assert own_edges(derived) == kept
    assert structure_of(derived) == structure_of(plain)
    h.nodes["sky"]["note"] = "changed"
    assert derived.nodes["sky"] == {"note": "kept"}


def test_a_cut_keeps_only_the_own_nodes_that_are_linked_to_it(tree):
    tree.add_edges_from([("sky", 0), ("sun", "sky"), ("ground", tree.root)])
    cut = tree.cut(12)
    assert set(cut) == {*tree.leaves, "sky", "sun"}
    np.testing.assert_array_equal(
        saltree.paint(tree, "area", cut=cut), saltree.paint(tree, "area", cut=12)
    )


def test_levels_link_the_copies_and_pass_over_taken_names(tree):
    u, v = next(nx.non_edges(tree.cut(12)))
    deep = min(tree.tree[12])
    plain = tree.levels([12, 11, 3])
    tree.add_edges_from([(u, v), (23, u), (deep, tree.root)], kind="mine")
    stack = tree.levels([12, 11, 3])
    stack.validate()
    assert stack.nodes[23] == {}
    assert set(stack[23]) == {node for node, source in stack.nodes(data="source") if source == u}
    assert stack.edges[u, v]["kind"] == stack.edges[deep, stack.root]["kind"] == "mine"
    np.testing.assert_array_equal(saltree.paint(stack, "lab"), saltree.paint(plain, "lab"))


@pytest.mark.parametrize(
    "derive", [lambda h: h.cut(4), lambda h: h.prune(4), lambda h: h.levels([4])]
)
def test_an_own_edge_hides_no_derived_adjacency(scene, derive):
    plain = saltree.bpt(scene, 12, adjacency="leaves")
    assert structure_of(derive(with_additions(plain))) == structure_of(derive(plain))


def test_additions_are_saved(tree, tmp_path):
    h = with_additions(tree)
    saltree.save(h, tmp_path / "h.saltree")
    assert nx.utils.graphs_equal(saltree.load(tmp_path / "h.saltree"), h)
