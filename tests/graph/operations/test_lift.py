import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import saltree
from saltree.errors import HierarchyError, OptionError
from tests import reference
from tests.pictures import pyramids, trees

ANY = trees() | trees().map(lambda h: h.levels(3, finest=8, coarsest=1)) | pyramids()


@pytest.mark.parametrize("how", ["mean", "sum", "min", "max", "majority"])
@given(h=ANY, data=st.data())
def test_lifting_combines_over_each_regions_pixels(how, h, data):
    cut = data.draw(st.sampled_from(reference.partitions(h)))
    values = {node: data.draw(st.integers(-2, 2)) for node in sorted(cut)}
    expected = reference.lifted(h, values, how)
    np.testing.assert_allclose(saltree.lift(h, values, how), expected, atol=1e-9)


def test_the_leaves_colors_lift_to_the_stored_ones(tree):
    lab = saltree.Regions(tree)["lab"]
    tree.add_edge("sky", 0)
    by_node = {leaf: lab[leaf] for leaf in tree.leaves} | {"sky": "none"}
    for values in ("lab", lab[:12], by_node, pd.Series(by_node), lambda region: region.lab):
        np.testing.assert_allclose(saltree.lift(tree, values, name="lifted"), lab)
    assert tree.nodes[22]["lifted"] == pytest.approx(lab[22])
    assert tree.nodes["sky"] == {}


def test_an_edited_area_is_the_weight(tree):
    a, b = tree.tree[12]
    tree.nodes[a]["area"], tree.nodes[b]["area"] = 3, 1
    assert saltree.lift(tree, dict.fromkeys(tree.leaves, 0.5) | {a: 4.5})[12] == pytest.approx(3.5)


def test_communities_and_text_take_the_majority(tree):
    communities = nx.community.louvain_communities(tree.cut(12), seed=0)
    numbers = {node: k for k, members in enumerate(communities) for node in members}
    expected = reference.lifted(tree, numbers, "majority")
    assert saltree.lift(tree, iter(communities), name="community").tolist() == expected
    assert type(tree.nodes[22]["community"]) is int
    words = {node: "abcdefghijkl"[k] for node, k in numbers.items()}
    assert saltree.lift(tree, words).tolist() == ["abcdefghijkl"[int(k)] for k in expected]


@pytest.mark.parametrize("kind", [int, float, bool, np.int32, np.float32])
def test_whole_numbers_are_not_averaged_unasked(tree, kind):
    with pytest.raises(OptionError, match='how="majority"'):
        saltree.lift(tree, {leaf: kind(leaf % 3) for leaf in tree.leaves})


@pytest.mark.parametrize(
    ("values", "how", "cause"),
    [
        ({0: 0.5}, None, "node 1 has no value"),
        ({}, None, "node 0 has no value"),
        ([0.5] * 11 + [np.nan], None, "node 11 has no value"),
        ([0.5] * 11 + ["0.5"], None, "node 11 is '0.5'"),
        (["a"] * 12, "mean", "node 0 is 'a'"),
        (np.ones((12, 2)), "majority", "needs categories"),
        ([0.5] * 5, None, "each of 12 leaves; got 5"),
        ({99: 0.5}, None, "no node 99"),
        ([{0, 1}, {1, 2}], None, "node 1 is in the sets 0 and 1"),
        ("aera", None, "no region has 'aera'"),
    ],
)
def test_what_cannot_be_lifted_is_named(tree, values, how, cause):
    with pytest.raises(HierarchyError, match=cause):
        saltree.lift(tree, values, how, name="lifted")
    assert "lifted" not in tree.nodes[0]
