"""Renamed regions give the right result or are refused, and edits are not taken for renaming."""

import pickle
from contextlib import suppress
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

import saltree
from saltree.errors import HierarchyError
from tests import reference

STEPS = {
    "validate": lambda h: h.validate(),
    "mask": lambda h: h.mask(0),
    "region": lambda h: h.region(1),
    "labels": lambda h: h.labels,
    "leaves": lambda h: h.leaves,
    "cut": lambda h: h.cut(3),
    "paint": lambda h: saltree.paint(h, "area"),
    "score": lambda h: saltree.score(h, saltree.cues.SOH()),
    "saliency": saltree.saliency,
}


def swapped(h, a=0, b=1):
    return nx.relabel_nodes(h, {a: b, b: a})


def swapped_in_place(h):
    for mapping in ({0: "spare"}, {1: 0}, {"spare": 1}):
        nx.relabel_nodes(h, mapping, copy=False)
    return h


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("swap", [swapped, swapped_in_place])
def test_every_step_refuses_swapped_leaves(tree, swap, step):
    with pytest.raises(HierarchyError, match=r"node [01] has the size and place of .* [10];"):
        STEPS[step](swap(tree))


def test_a_swap_is_still_seen_after_edits_and_saving(tree, tmp_path):
    pixel = np.argwhere(tree.mask(0))[0].tolist()
    h = swapped(tree)
    for data in h.nodes.values():
        data.update(area=1, lab=(0, 0, 0))
    saltree.save(h, tmp_path / "h.saltree")
    for each in (h.copy(), pickle.loads(pickle.dumps(h)), saltree.load(tmp_path / "h.saltree")):
        with pytest.raises(HierarchyError, match="node 0 has the size and place"):
            each.region_at(*pixel)


@pytest.mark.parametrize(
    "rename",
    [
        lambda h: nx.convert_node_labels_to_integers(h, first_label=1),
        lambda h: nx.convert_node_labels_to_integers(h, ordering="increasing degree"),
        lambda h: nx.convert_node_labels_to_integers(h.prune(6)),
        lambda h: nx.relabel_nodes(h, str),
        lambda h: nx.relabel_nodes(h, {0: 100}, copy=False),
    ],
)
def test_other_renamings_are_refused(tree, rename):
    with pytest.raises(HierarchyError, match="node"):
        saltree.paint(rename(tree), "area")


def test_renaming_that_keeps_the_pixels_and_the_order_is_right(tree):
    for h in (nx.convert_node_labels_to_integers(tree), nx.relabel_nodes(tree, {22: 500})):
        assert h.root == max(h)
        np.testing.assert_array_equal(saltree.saliency(h, "soh"), saltree.saliency(tree, "soh"))


@pytest.mark.parametrize(
    "build",
    [
        lambda scene: saltree.bpt(scene, 8),
        lambda scene: saltree.bpt(scene, 20).prune(7),
        lambda scene: saltree.bpt(scene).levels([6, 5, 2, 1]),
        lambda scene: saltree.pyramid(scene, 2, segmenter="slic", n_superpixels=(8, 4)),
    ],
)
def test_any_swap_leaves_masks_right_or_refused(scene, build):
    h = build(scene)
    masks = {node: h.mask(node) for node in h}
    for a, b in combinations(h, 2):
        renamed = swapped(h, a, b)
        for node, mask in masks.items():
            with suppress(HierarchyError):
                assert np.array_equal(renamed.mask({a: b, b: a}.get(node, node)), mask), (a, b)


def test_swapped_merges_are_a_whole_tree_or_refused(tree):
    outcomes = set()
    for a, b in combinations(range(12, 23), 2):
        h = swapped(tree, a, b)
        try:
            saltree.Regions(h)
        except HierarchyError as error:
            outcomes.add("no one partition" in str(error))
            continue
        expected = reference.adjacency(reference.masks(h), reference.partitions(h))
        assert reference.stored_adjacency(h) == expected
    assert outcomes == {True, False}


@pytest.mark.parametrize("name", ["area", "lab", "centroid", "bbox"])
def test_an_attribute_may_take_another_regions_value(tree, name):
    value = tree.nodes[1][name]
    tree.nodes[0][name] = np.array(value)
    np.testing.assert_array_equal(saltree.Regions(tree)[name][0], value)
    np.testing.assert_array_equal(tree.region(0)[name], value)
