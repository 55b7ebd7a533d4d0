"""Answers about single nodes, against pixel masks and against the read of the whole graph."""

import copy
import pickle

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import saltree
from saltree import Region, Regions
from saltree.errors import HierarchyError
from saltree.graph import regions as regions_module
from tests import reference
from tests.pictures import pyramids, trees

TREES = trees(adjacency=("all", "leaves"))
NESTED = st.one_of(
    TREES,
    TREES.map(lambda h: h.levels(3, finest=8, coarsest=1)),
    TREES.map(lambda h: h.prune(below=[len(h) * 2 // 3])),
    TREES.map(lambda h: h.subtree(len(h) * 3 // 4)),
)


def ids(regions):
    return [region.node for region in regions]


def answers(region):
    return {
        "area": region.area,
        "is_leaf": region.is_leaf,
        "position": region.position,
        "ancestors": ids(region.ancestors),
        "children": ids(region.children),
        "neighbors": {other.node: region.edge(other) for other in region.neighbors},
        "mask": region.mask.tolist(),
        "pixels": region.pixels.tolist(),
    }


def answers_from_arrays(regions, row):
    path = [row]
    while regions.parent[path[-1]] >= 0:
        path.append(regions.parent[path[-1]])
    i, j, edges = regions.neighbor_pairs
    return {
        "area": regions["area"][row],
        "is_leaf": regions.is_leaf[row],
        "position": tuple(regions.position[row]),
        "ancestors": regions.nodes[path[1:]].tolist(),
        "children": regions.nodes[regions.parent == row].tolist(),
        "neighbors": {regions.nodes[j[k]]: edges.data[k] for k in np.flatnonzero(i == row)},
        "mask": regions.mask(row).tolist(),
        "pixels": regions.picture.rgb.reshape(-1, 3)[regions.pixel_indices(row)].tolist(),
    }


def edit(h, draw):
    """Make one edit that leaves a hierarchy."""
    nodes = st.sampled_from(Regions(h).nodes.tolist())
    node, other = draw(nodes), draw(st.one_of(nodes, st.sampled_from(["sky", -1, 10**6])))
    touching = [n for n, data in h[node].items() if data.get("kind") == "adjacency"]
    choice = draw(st.integers(0, 5))
    if choice == 0:
        h.nodes[node]["area"] += 0.5
    elif choice == 1:
        h.nodes[node]["centroid"] = np.array([-3.0, 40.0])
    elif choice == 2 and touching:
        h.remove_edge(node, touching[0])
    elif choice == 3 and touching:
        h.edges[node, touching[0]]["kind"] = "mine"
    elif choice == 4 and touching:
        h.edges[node, touching[-1]]["boundary"] = 99
    elif not h.has_edge(node, other):
        h.add_edge(node, other, kind="mine")


@settings(max_examples=80)
@given(NESTED | pyramids(), st.data())
def test_the_next_call_sees_an_edit_as_the_whole_read_does(h, data):
    view = h.tree
    for _ in range(4):
        regions = Regions(h)
        assert h.root == regions.nodes[-1]
        assert (len(view), list(view)) == (len(regions), regions.nodes.tolist())
        for row, node in enumerate(regions.nodes.tolist()):
            expected = answers_from_arrays(regions, row)
            assert answers(h.region(node)) == answers(Region(regions, row)) == expected
            assert nx.ancestors(view, node) == set(expected["ancestors"])
            assert sorted(view[node]) == expected["children"]
        edit(h, data.draw)


@given(NESTED)
def test_a_regions_context_is_that_of_its_pixels(h):
    masks, peers = reference.masks(h), reference.peers(h)
    for node, mask in masks.items():
        region = h.region(node)
        np.testing.assert_array_equal(region.mask, mask)
        assert set(ids(region.peers)) == peers[node]
        lengths = {other: reference.shared_boundary(mask, masks[other]) for other in peers[node]}
        found = {other.node: region.edge(other)["boundary"] for other in region.neighbors}
        assert found == {other: length for other, length in lengths.items() if length}


@settings(max_examples=60)
@given(NESTED, st.data())
def test_after_damage_a_mask_is_right_or_refused(h, data):
    masks, root = reference.masks(h), h.root
    if len(h) > 1 and data.draw(st.booleans()):
        h.remove_edge(*data.draw(st.sampled_from(sorted(h.tree.edges))))
    else:
        h.remove_node(data.draw(st.sampled_from(sorted(h))))
    for node in masks:
        try:
            mask = h.mask(node)
        except HierarchyError:
            continue
        np.testing.assert_array_equal(mask, masks[node])
    try:
        assert masks[h.root].sum() == masks[root].sum()
    except HierarchyError:
        with pytest.raises(HierarchyError):
            h.validate()


@pytest.mark.parametrize("shape", ["tree", "stack", "pruned", "pyramid"])
def test_single_answers_do_not_read_the_whole_graph(shape, tree, stack, scene, monkeypatch):
    h = {"tree": tree, "stack": stack, "pruned": tree.prune(5)}.get(shape)
    h = h or saltree.pyramid(scene, 2)
    monkeypatch.setattr(regions_module, "read_contents", lambda *_: pytest.fail("a whole read"))
    assert all(answers(h.region(node))["area"] == h.mask(node).sum() for node in h)
    assert h.root == max(h)


def test_damage_is_named_where_it_is_touched(tree):
    (parent,) = tree.tree.predecessors(0)
    apart = next(leaf for leaf in tree.leaves if leaf not in tree.tree[parent])
    held = tree.region(0)
    tree.remove_edge(0, parent)
    assert tree.mask(apart).sum() == tree.nodes[apart]["area"]
    for touch in (lambda: held.parent, lambda: tree.mask(22), lambda: tree.region(parent).children):
        with pytest.raises(HierarchyError, match="node 0 has no parent"):
            touch()
    tree.remove_node(0)
    with pytest.raises(HierarchyError, match="no node 0"):
        held["area"]


def test_a_removed_root_is_not_replaced_by_its_child(tree):
    tree.remove_node(tree.root)
    with pytest.raises(HierarchyError, match="more than one root"):
        _ = tree.root


def test_regions_are_equal_within_one_graph(tree):
    assert tree.region(np.int64(3)) == copy.copy(tree.region(3)) == Region(Regions(tree), 3)
    assert tree.region(3) in tree.region(3).parent.children
    assert tree.region(3) != tree.copy().region(3)
    assert answers(pickle.loads(pickle.dumps(tree.region(3)))) == answers(tree.region(3))


def test_the_tree_view_follows_nodes_that_come_and_go(tree):
    view, of_view = tree.tree, tree.copy(as_view=True).tree
    assert len(view) == len(of_view) == 23
    children = view[22]
    tree.add_edge(50, 22)
    assert len(view) == len(of_view) == 23
    tree.edges[50, 22]["kind"] = "inclusion"
    assert len(view) == len(of_view) == 24
    assert nx.ancestors(view, 22) == {50}
    tree.remove_node(21)
    assert len(children) == 1
    assert nx.utils.graphs_equal(view.copy(), nx.DiGraph(view))
    with pytest.raises(nx.NetworkXError):
        nx.descendants(view, 21)


@given(NESTED | pyramids())
def test_a_visited_region_is_that_of_the_graph(h):
    h.add_edge(h.root, "sky", kind="mine")

    def visit(region):
        alone = h.region(region.node)
        assert region == copy.copy(region) == alone
        assert (answers(region), region.parent) == (answers(alone), alone.parent)
        return 0

    saltree.score(h, visit)


def test_a_wrong_attribute_is_refused_only_where_it_is_read(tree):
    tree.nodes[tree.root]["lab"] = 5
    saltree.score(tree, lambda region: region.lab[0] if region.is_leaf else 0, "light")
    with pytest.raises(HierarchyError, match=f"'lab' of node {tree.root}"):
        saltree.score(tree, lambda region: region.lab[0], "light")
    with pytest.raises(AttributeError, match="has no 'depth'"):
        saltree.score(tree, lambda region: region.depth, "light")
