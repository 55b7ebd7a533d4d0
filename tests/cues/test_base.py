import numpy as np
import pytest
from hypothesis import given

import saltree
from saltree.cues import SOH, BoundaryPrior, GlobalContrast, LocalContrast
from saltree.errors import CueError
from tests import reference
from tests.pictures import trees


@saltree.cue
def size(region):
    return region.area


@saltree.array_cue
def lightness(regions):
    return regions["lab"][:, 0]


@given(trees(reduced=False))
def test_a_region_knows_its_context(h):
    masks, peers, tree = reference.masks(h), reference.peers(h), h.tree

    def visit(region):
        node = region.node
        touching = {n for n in peers[node] if reference.shared_boundary(masks[n], masks[node])}
        assert {peer.node for peer in region.peers} == peers[node]
        assert {other.node for other in region.neighbors} == touching
        assert {child.node for child in region.children} == set(tree[node])
        assert all(child.parent == region for child in region.children)
        assert sorted(region.pixels.tolist()) == sorted(h.picture.rgb[masks[node]].tolist())
        assert region.lab_pixels.mean(axis=0) == pytest.approx(region.lab, abs=1e-3)
        return sum(region.edge(other)["boundary"] for other in region.neighbors) + region.border

    assert saltree.score(h, visit).tolist() == [h.nodes[n]["perimeter"] for n in sorted(h)]


def test_arithmetic_joins_both_forms_numbers_and_attributes(tree):
    area, light = saltree.score(tree, size), saltree.score(tree, lightness)
    mixed = -(np.float64(2) * size - 1) / lightness**0.5 + 3 / size * "perimeter"
    expected = -(2 * area - 1) / light**0.5 + 3 / area * saltree.Regions(tree)["perimeter"]
    np.testing.assert_allclose(saltree.score(tree, mixed, "mixed"), expected)
    assert tree.nodes[5]["mixed"] == pytest.approx(expected[5])


def test_a_number_scales_a_vector(tree):
    saltree.score(tree, size * "lab", "mass")
    data = tree.nodes[3]
    np.testing.assert_allclose(data["mass"], np.multiply(data["lab"], data["area"]))


def test_factors_stay_as_attributes(tree):
    saltree.score(tree, SOH() * size, "mine", factors=True)
    names = "boundary_prior", "center_prior", "global_contrast", "size"
    for data in tree.nodes.values():
        assert data["mine"] == pytest.approx(np.prod([data[f"mine.{name}"] for name in names]))


def test_a_shared_cue_is_computed_once(tree):
    calls = []
    counted = saltree.array_cue(lambda regions: calls.append(1) or regions["area"])
    saltree.score(tree, counted * counted + counted, factors=True)
    assert calls == [1]


def test_a_cue_does_not_overwrite_a_built_in_attribute_by_accident(tree):
    def area(region):
        return 1

    with pytest.raises(CueError, match="would overwrite"):
        saltree.score(tree, area)


@pytest.mark.parametrize("cue", [SOH(), LocalContrast(), GlobalContrast("mean"), size, lightness])
def test_good_cues_pass_the_check(cue):
    assert saltree.check_cue(cue) is None


def scribble(region):
    region.regions.graph.nodes[region.node]["seen"] = True
    return 1


@pytest.mark.parametrize(
    ("cue", "cause"),
    [
        (lambda region: np.nan, "gave nan for node 0"),
        (lambda region: None, "gave None for node 0"),
        (lambda region: "1", "gave '1' for node 0"),
        (lambda region: [1] * (1 + region.node), "different lengths"),
        (lambda region: region.parent.area, "raises AttributeError"),
        (lambda region: region.colour, "no 'colour'; it has area"),
        (lambda region: np.random.default_rng().random(), "second time"),
        (saltree.array_cue(lambda regions: [1.0, 2.0]), r"shape \(2,\)"),
        (saltree.array_cue(lambda regions: np.ones(len(regions.graph))), "of a user's own"),
        (scribble, r"changes the graph \('seen' of node 0\)"),
        (BoundaryPrior, r"pass BoundaryPrior\(\)"),
    ],
)
def test_the_check_says_what_is_wrong(cue, cause):
    with pytest.raises(CueError, match=cause):
        saltree.check_cue(cue)


def test_edge_weights_from_a_function(tree):
    saltree.weigh(tree, lambda a, b: a.area / b.area, kind="inclusion")
    for parent, child in tree.tree.edges:
        share = tree.nodes[child]["area"] / tree.nodes[parent]["area"]
        assert tree.edges[parent, child]["weight"] == share


def test_built_weights_are_the_affinity_of_mean_colors(tree):
    saltree.weigh(tree, saltree.cues.Affinity("mean"), "again")
    edges = [data for *_, data in tree.edges(data=True) if data["kind"] == "adjacency"]
    assert [d["again"] for d in edges] == pytest.approx([d["weight"] for d in edges])


def test_the_results_of_networkx_are_scores_and_cues_are_models(tree):
    degree = dict(sorted(tree.degree, reverse=True))
    expected = [degree[node] for node in sorted(tree)]
    by_dict = saltree.array_cue(lambda regions: dict(regions.graph.degree))
    for scores in (degree, np.array(expected), by_dict):
        assert saltree.score(tree, scores, "degree").tolist() == expected
    with pytest.raises(CueError, match="no score for node 1"):
        saltree.score(tree, {0: 1.0})
    with pytest.raises(CueError, match="which the graph lacks"):
        saltree.score(tree.levels([3]), degree)
    expected = saltree.saliency(tree, "soh", cue=by_dict)
    np.testing.assert_array_equal(saltree.saliency(tree, by_dict), expected)


def test_steps_that_share_a_read_see_each_others_results(tree):
    regions, more = saltree.Regions(tree), saltree.array_cue(lambda regions: regions["x"] + 1)
    saltree.score(regions, 0, "x")
    assert [saltree.score(regions, more, "x")[0] for _ in range(3)] == [1, 2, 3]
