import pickle

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from skimage.color import rgb2lab

import saltree
from saltree.errors import HierarchyError, OptionError
from tests import reference
from tests.pictures import noise, trees


@given(trees())
def test_a_merge_tree_keeps_its_invariants(h):
    h.validate()
    n = len(h.leaves)
    assert sorted(h) == list(range(2 * n - 1))
    assert h.leaves == list(range(n)) == np.unique(h.labels).tolist()
    assert nx.is_arborescence(h.tree)
    assert all(parent > child for parent, child in h.tree.edges)
    assert h.mask(h.root).all()


@given(trees())
def test_geometry_is_that_of_the_input_pixels(h):
    for node, mask in reference.masks(h).items():
        np.testing.assert_array_equal(h.mask(node), mask)
        for name, value in reference.geometry(mask).items():
            assert h.nodes[node][name] == pytest.approx(value), name


@given(trees(reduced=False))
def test_color_is_the_mean_of_the_pixels(h):
    lab = rgb2lab(h.picture.rgb)
    for node, mask in reference.masks(h).items():
        assert h.nodes[node]["lab"] == pytest.approx(lab[mask].mean(axis=0), abs=1e-3)


@given(trees(adjacency=("all", "leaves")))
def test_adjacency_joins_regions_that_touch_in_some_partition(h):
    steps = reference.partitions(h)[: None if h.graph["adjacency"] == "all" else 1]
    assert reference.stored_adjacency(h) == reference.adjacency(reference.masks(h), steps)


@given(trees())
def test_region_at_agrees_with_the_labels(h):
    labels = h.labels
    assert all(h.region_at(*pixel) == labels[pixel] for pixel in np.ndindex(labels.shape))


def test_a_whole_small_tree():
    labels = [[0, 0, 1], [2, 2, 1]]
    h = saltree.from_merges(noise((2, 3)), labels, [[0, 2], [1, 3]], [0.5, 2])
    assert sorted(h.tree.edges) == [(3, 0), (3, 2), (4, 1), (4, 3)]
    assert reference.stored_adjacency(h) == {(0, 1): 1, (0, 2): 2, (1, 2): 1, (1, 3): 2}
    assert dict(h.nodes(data="altitude")) == {0: 0, 1: 0, 2: 0, 3: 0.5, 4: 2}
    assert repr(h) == (
        "<Hierarchy: merge tree of a 3 x 2 image; 5 nodes, 3 leaves, 4 adjacency edges>"
    )


@pytest.mark.parametrize(
    ("children", "cause"),
    [([[0, 1]], "need 2 merges"), ([[0, 1], [1, 3]], "once"), ([[0, 3], [1, 2]], "not exist yet")],
)
def test_bad_merges_are_refused(children, cause):
    with pytest.raises(HierarchyError, match=cause):
        saltree.from_merges(noise((1, 3)), [[0, 1, 2]], children)


def test_the_tree_view_converts_as_a_plain_graph_does(tree):
    assert nx.to_dict_of_dicts(tree.tree) == nx.to_dict_of_dicts(nx.DiGraph(tree.tree))


def test_the_tree_view_is_live_and_read_only(tree):
    view, (parent,) = tree.tree, tree.tree.predecessors(0)
    tree.remove_edge(0, parent)
    assert not view.has_edge(parent, 0)
    with pytest.raises(nx.NetworkXError):
        view.add_edge(parent, 0)


@pytest.mark.parametrize("clone", [lambda h: h.copy(), lambda h: pickle.loads(pickle.dumps(h))])
def test_copies_are_whole_and_independent(tree, clone):
    other = clone(tree)
    assert nx.utils.graphs_equal(other, tree)
    np.testing.assert_array_equal(saltree.saliency(other), saltree.saliency(tree))
    other.nodes[0]["area"] = -1
    assert tree.nodes[0]["area"] > 0
    assert not other.labels.flags.writeable


def test_bulk_data_does_not_follow_the_callers_array(scene):
    h, before = saltree.bpt(scene), scene.copy()
    scene[:] = 0
    np.testing.assert_array_equal(h.picture.rgb, before)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda h: h.remove_node(0), "does not have two children"),
        (lambda h: h.remove_node(22), "more than one root"),
        (lambda h: h.remove_nodes_from(list(h.tree[12])), "node 12 has no pixels"),
        (lambda h: h.add_edge("sky", 22, kind="inclusion"), "'sky' has an inclusion edge"),
        (lambda h: h.add_edge(min(h.tree[12]), 22, kind="inclusion"), "more than one parent"),
        (lambda h: h.add_edge(3, 3, kind="adjacency"), "itself"),
        (
            lambda h: h.add_edge(min(h.tree[12]), 22, kind="adjacency", weight=1, boundary=1),
            "no one partition",
        ),
        (lambda h: h.nodes[3].pop("area"), "node 3 has no 'area'"),
        (lambda h: h.nodes[3].update(lab="red"), "'lab' of node 3 is 'red'"),
        (lambda h: h.nodes[3].update(area=np.nan), "'area' of node 3 is nan"),
        (lambda h: h.graph.clear(), "h.graph lacks"),
    ],
)
def test_a_broken_graph_gets_the_cause(tree, edit, cause):
    edit(tree)
    with pytest.raises(HierarchyError, match=cause):
        tree.validate()


def test_a_pixel_outside_is_refused(tree):
    with pytest.raises(OptionError, match="row must be an integer from 0 to 47"):
        tree.region_at(-1, 0)


def test_a_leaf_that_is_one_of_the_users_regions_keeps_its_label():
    arguments = noise((1, 3)), [[70, -5, 9]], [[0, 1], [2, 3]]
    for n_regions, labels in [(3, [-5, 9, 70, None, None]), (2, [70, None, None])]:
        h = saltree.from_merges(*arguments, n_regions=n_regions)
        assert nx.get_node_attributes(h, "label") == dict(enumerate(labels))
