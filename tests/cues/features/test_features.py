import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from scipy.ndimage import zoom

import saltree
from saltree.cues import (
    Ancestral,
    Appearance,
    BorderLikeness,
    BoundaryConnectivity,
    ColorSpread,
    Columns,
    Context,
    Normalized,
    RangeContrast,
    Ranked,
    Shape,
)
from saltree.cues.features import references
from saltree.cues.features.connectivity import barrier_distance
from saltree.cues.features.references import ReferenceGraph
from saltree.errors import CueError, HierarchyError
from saltree.training.two_stages import RECIPES
from tests import pictures, reference


@given(pictures.trees(adjacency=("all", "leaves")))
def test_every_feature_is_finite_on_any_tree(h):
    cue = Columns([*RECIPES["boosted"].first.cues, Context(Normalized("area"))])
    for graph in (h, h.subtree(len(h) * 2 // 3)):
        regions = saltree.Regions(graph)
        names = cue.columns(regions)
        assert cue(regions).shape == (len(graph), len(set(names)))


@pytest.mark.parametrize(
    ("cue", "column", "sign"),
    [
        (Shape(), "off_center", -1),
        (Appearance(), "chroma_over_image", 1),
        (RangeContrast(), "color_1", 1),
        (RangeContrast(), "mean_1", 1),
        (BorderLikeness(), "color_all", -1),
        (BorderLikeness(), "nearest_mean", 1),
        (ColorSpread(), "pixel_width", -1),
        (BoundaryConnectivity(), "color_to_border", 1),
        (BoundaryConnectivity(), "walk_to_border", -1),
        (BoundaryConnectivity(), "chroma_barrier", 1),
    ],
)
def test_features_set_the_disc_apart(cue, column, sign):
    picture, disc = pictures.scene()
    h = saltree.bpt(picture, 40, cost="ward")
    painted = sign * saltree.paint(h, cue.table(saltree.Regions(h))[column], "leaves")
    assert np.quantile(painted[disc], 0.05) > np.quantile(painted[~disc], 0.9)


def test_geodesics_are_those_of_networkx(tree):
    def cost(u, v, _):
        return max(np.linalg.norm(np.subtract(tree.nodes[u]["lab"], tree.nodes[v]["lab"])) - 3, 0.1)

    tree.remove_edge(*next(iter(tree.cut(12).edges)))
    lengths = dict(nx.all_pairs_dijkstra_path_length(tree.cut(12), weight=cost))
    expected = [[lengths[u].get(v, 1000) for v in range(12)] for u in range(12)]
    np.testing.assert_allclose(
        ReferenceGraph(saltree.Regions(tree)).geodesics["color"], expected, atol=1e-3
    )


def test_the_barrier_is_the_wall_around_a_pixel():
    plane = np.pad(np.pad(np.full((3, 3), 2), 1, constant_values=7), 2, constant_values=1)
    np.testing.assert_array_equal(barrier_distance(plane.astype(np.float32), 1), (plane > 1) * 6)


def test_a_large_tree_is_compared_with_a_cut(tree, monkeypatch):
    monkeypatch.setattr(references, "_MOST_REFERENCES", 5)
    cut = references.References(saltree.Regions(tree)).cut
    assert cut.rows.tolist() == sorted(tree.cut(5))
    painted = saltree.paint(tree, np.arange(len(tree)), cut=5)
    np.testing.assert_allclose(cut.lift(cut.rows.astype(float)), saltree.pool(tree, painted))


def test_ancestors_and_ranks(tree):
    areas, total = dict(tree.nodes(data="area")), 48 * 64
    paths = [[node, *sorted(nx.ancestors(tree.tree, node))] for node in sorted(tree)]
    expected = [next(areas[n] for n in path if areas[n] >= 0.3 * total) for path in paths]
    assert saltree.score(tree, Ancestral("area", shares=(0.3,)))[:, 0].tolist() == expected
    below = [sum(areas[n] for n in tree.leaves if areas[n] < areas[node]) for node in sorted(tree)]
    np.testing.assert_allclose(saltree.score(tree, Ranked("area"))[:, 0], np.divide(below, total))
    with pytest.raises(CueError, match="no column 'size'"):
        saltree.score(tree, Ranked("area", ("size",)))


def test_context_gives_the_neighbors_scores(tree):
    scores = saltree.score(tree, Normalized("perimeter"), "first")
    table, cut = Context("first").table(saltree.Regions(tree)), tree.cut(12)
    for leaf in cut:
        lengths = [cut.edges[leaf, n]["boundary"] for n in cut[leaf]]
        assert table["neighbors"][leaf] == pytest.approx(
            np.average(scores[list(cut[leaf])], weights=lengths), abs=1e-6
        )


def test_a_coarse_grid_pools_as_if_enlarged(tree):
    grid = np.random.default_rng(0).random((6, 4, 2))
    enlarged = zoom(grid, (8, 16, 1), order=1, grid_mode=True, mode="nearest")
    expected = [enlarged[mask].mean(axis=0) for _, mask in sorted(reference.masks(tree).items())]
    np.testing.assert_allclose(saltree.Regions(tree).pool_coarse(grid), expected, atol=1e-5)


def test_the_library_says_that_it_needs_a_tree(stack):
    with pytest.raises(HierarchyError, match="needs a merge tree"):
        saltree.score(stack, ColorSpread())
