"""Cuts whose regions come from several scales: by nodes, by altitude and by cost."""

from itertools import product

import higra as hg
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import saltree
from saltree.cues import MumfordShah
from saltree.errors import HierarchyError, OptionError, StructureError
from tests import reference
from tests.pictures import noise, random_tree, trees
from tests.reference import same_partition


def all_cuts(h, node):
    parts = [all_cuts(h, child) for child in h.tree[node]]
    return [{node}, *(set().union(*each) for each in product(*parts) if parts)]


@st.composite
def trees_and_stacks(draw):
    h = draw(trees(adjacency=("all", "leaves")))
    return h.levels(3, coarsest=2) if draw(st.booleans()) else h


@given(trees_and_stacks(), st.data())
def test_any_nodes_that_cover_the_picture_once_are_a_cut(h, data):
    nodes = data.draw(st.sampled_from(all_cuts(h, h.root)))
    cut, masks = h.cut(nodes=nodes), reference.masks(h)
    assert set(cut) == nodes
    assert reference.stored_adjacency(cut) == reference.adjacency(masks, [nodes])
    assert all(np.array_equal(cut.graph["labels"] == node, masks[node]) for node in nodes)
    regions = saltree.Regions(h)
    assert set(regions.nodes[regions.cut(nodes=nodes).rows]) == nodes


@pytest.mark.parametrize(
    ("nodes", "cause"),
    [
        ([0, 4, 5], "node 0 lies in node 4"),
        ([4, 2], "none holds node 3"),
        ([], "none holds node 0"),
        ([4, 7], "no node 7"),
        (6, "a list of nodes"),
        (np.arange(7) == 6, "not flags"),
    ],
)
def test_nodes_that_are_no_cut_are_named(nodes, cause):
    h = saltree.from_merges(noise((1, 4)), [[0, 1, 2, 3]], [[0, 1], [2, 3], [4, 5]])
    with pytest.raises((HierarchyError, OptionError), match=cause):
        h.cut(nodes=nodes)


@pytest.mark.parametrize("seed", range(8))
def test_a_cut_follows_edited_altitudes_as_in_higra(seed):
    h = random_tree(seed)
    theirs = saltree.io.to_higra(h)[0]
    values = np.random.default_rng(seed).integers(0, 30, len(h)) * 1.0
    values = values if seed % 2 else hg.attribute_area(theirs) * 1.0
    values[h.leaves] = 0
    saltree.score(h, values, "altitude")
    rising = hg.tree_monotonic_regression(theirs, values, "max")
    np.testing.assert_array_equal(saltree.io.to_higra(h)[1], rising)
    for altitude in np.unique(rising):
        expected = hg.labelisation_horizontal_cut_from_threshold(theirs, rising, altitude)
        cut = h.cut(altitude=altitude)
        assert same_partition(expected, cut.graph["labels"])
        assert h.prune(altitude=altitude).leaves == sorted(cut)


@pytest.mark.parametrize("seed", range(12))
def test_a_best_cut_is_that_of_higra(seed):
    h, random = random_tree(seed), np.random.default_rng(seed)
    area = saltree.Regions(h)["area"]
    cost = area * (random.integers(2, 5, len(h)) if seed % 2 else random.normal(size=len(h)))
    expected = hg.labelisation_optimal_cut_from_energy(saltree.io.to_higra(h)[0], cost)
    assert same_partition(expected, saltree.best_cut(h, cost).graph["labels"])


@given(trees_and_stacks(), st.integers(0, 99), st.integers(1, 16))
def test_no_cut_costs_less_than_the_best(h, seed, n_regions):
    cost = dict(zip(h, np.random.default_rng(seed).normal(size=len(h)), strict=True))
    least = {}
    for cut in all_cuts(h, h.root):
        least[len(cut)] = min(least.get(len(cut), np.inf), sum(map(cost.get, cut)))
    assert sum(map(cost.get, saltree.best_cut(h, cost))) == pytest.approx(min(least.values()))

    cut = saltree.best_cut(h, cost, n_regions)
    assert sum(map(cost.get, cut)) == pytest.approx(least[len(cut)])
    for price in np.linspace(-9, 9, 200):
        count = min(least, key=lambda count: least[count] + price * count)
        assert abs(len(cut) - n_regions) <= abs(count - n_regions)


def test_a_photo_gives_about_the_count_asked_for(photo):
    h = saltree.bpt(photo, 300)
    for count in (5, 20, 100, 250):
        assert len(saltree.best_cut(h, MumfordShah(), count)) == pytest.approx(
            count, abs=2, rel=0.1
        )


def test_mumford_and_shahs_cost_is_that_of_higra():
    h = random_tree(0)
    colors, pixels = np.ascontiguousarray(h.picture.lab, float), hg.get_4_adjacency_graph((7, 9))
    theirs = saltree.io.to_higra(h)[0]
    expected = hg.attribute_piecewise_constant_Mumford_Shah_energy(theirs, colors, 40, pixels)
    np.testing.assert_allclose(saltree.score(h, MumfordShah(40)), expected, rtol=1e-5)


def test_a_cost_is_one_number_for_every_region(tree):
    with pytest.raises(HierarchyError, match="cost has no value for node 12"):
        saltree.best_cut(tree, dict.fromkeys(tree.leaves, 1))
    with pytest.raises(HierarchyError, match="got vectors"):
        saltree.best_cut(tree, "lab")
    with pytest.raises(OptionError, match="n_regions"):
        saltree.best_cut(tree, "area", 0)


def test_a_pyramid_has_no_cuts_across_its_levels(scene):
    h = saltree.pyramid(scene)
    for step in (lambda: h.cut(nodes=h.leaves), lambda: saltree.best_cut(h, "area")):
        with pytest.raises(StructureError, match="this is a pyramid"):
            step()
