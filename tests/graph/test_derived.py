import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import saltree
from saltree.errors import HierarchyError, OptionError
from tests import reference
from tests.pictures import noise, trees

ANY_TREE = trees(adjacency=("all", "leaves"))


@given(ANY_TREE)
def test_cuts_follow_the_merge_order(h):
    masks = reference.masks(h)
    for step in reference.partitions(h):
        cut = h.cut(len(step))
        assert type(cut) is nx.Graph
        assert set(cut) == step
        assert reference.stored_adjacency(cut) == reference.adjacency(masks, [step])
        assert all(np.array_equal(cut.graph["labels"] == node, masks[node]) for node in step)


@pytest.mark.parametrize(("altitude", "count"), [(0.5, 4), (1, 3), (2.5, 3), (3, 1)])
def test_a_cut_by_altitude_holds_no_higher_merge(altitude, count):
    h = saltree.from_merges(noise((1, 4)), [[0, 1, 2, 3]], [[0, 1], [2, 3], [4, 5]], [1, 3, 2])
    assert len(h.cut(altitude=altitude)) == count


@given(ANY_TREE, st.data())
def test_levels_are_nested_cuts_under_one_root(h, data):
    counts = data.draw(st.lists(st.integers(1, len(h.leaves)), min_size=1, unique=True))
    stack = h.levels(counts)
    stack.validate()
    steps, masks, sources = reference.partitions(stack), reference.masks(stack), reference.masks(h)
    assert [len(step) for step in steps] == [*sorted(counts, reverse=True), 1]
    assert reference.stored_adjacency(stack) == reference.adjacency(masks, steps)
    for node, source in stack.nodes(data="source"):
        np.testing.assert_array_equal(masks[node], sources[source])
    assert set(stack.cut(level=0)) == set(stack.cut(max(counts))) == steps[0]


def test_levels_in_geometric_progression(photo):
    def sizes(stack):
        return [len(step) for step in reference.partitions(stack)][:-1]

    h = saltree.bpt(photo)
    assert sizes(h.levels()) == [100, 50, 25, 12, 6, 3]
    assert len(set(sizes(h.levels(20)))) == 20
    assert sizes(h.prune(4).levels()) == [4, 3]


@given(ANY_TREE, st.data())
def test_pruning_gives_a_whole_tree_with_the_same_ids(h, data):
    tips = data.draw(st.lists(st.sampled_from(sorted(h)), max_size=3))
    pruned = h.prune(below=tips)
    pruned.validate()
    assert set(pruned) == set(h) - {n for tip in tips for n in nx.descendants(h.tree, tip)}
    masks = reference.masks(pruned)
    assert all(np.array_equal(masks[node], h.mask(node)) for node in pruned)
    steps = reference.partitions(pruned)[: None if h.graph["adjacency"] == "all" else 1]
    assert reference.stored_adjacency(pruned) == reference.adjacency(masks, steps)


def test_pruning_scores_like_building_with_fewer_leaves(scene):
    pruned, built = saltree.bpt(scene, 30).prune(9), saltree.bpt(scene, 9)
    np.testing.assert_allclose(saltree.saliency(pruned), saltree.saliency(built), atol=1e-6)


@given(trees(), st.data())
def test_a_subtree_is_a_hierarchy_of_one_region(h, data):
    node = data.draw(st.sampled_from(sorted(h)))
    part = h.subtree(node)
    part.validate()
    assert part.root == node
    np.testing.assert_array_equal(part.labels, np.where(h.mask(node), h.labels, -1))
    assert not saltree.saliency(part)[~h.mask(node)].any()


def test_derived_graphs_take_the_edits_made_before_and_none_after(tree):
    u, v = next(iter(tree.cut(12).edges))
    tree.remove_edge(u, v)
    tree.nodes[u]["note"] = "kept"
    derived = [tree.cut(12), tree.levels([12]), tree.prune(12)]
    tree.nodes[u]["note"] = "changed"
    for graph in derived:
        assert not graph.has_edge(u, v)
        assert graph.nodes[u]["note"] == "kept"


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda h: h.cut(13), "tree of 12 leaves"),
        (lambda h: h.cut(0), "at least 1"),
        (lambda h: h.cut(), "exactly one"),
        (lambda h: h.levels([5, 5]), "different"),
        (lambda h: h.levels([12, 3]).cut(5), r"sizes are \[12, 3, 1\]"),
    ],
)
def test_impossible_cuts_are_refused(tree, call, cause):
    with pytest.raises((OptionError, HierarchyError), match=cause):
        call(tree)


def test_a_step_says_which_shape_it_needs(stack):
    with pytest.raises(HierarchyError, match="needs a merge tree; this is a stack"):
        stack.levels()
