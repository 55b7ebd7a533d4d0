from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest

import saltree
from saltree.cues import EMD
from saltree.errors import HierarchyError, OptionError
from saltree.metrics import binarize
from tests import pictures, reference

FUSIONS = ["mean", "max", "bp", "lbp"]
MODELS = ["soh", "hp"]


def slow_fusion(h, slow, scores, fusion, strengths):
    if fusion in ("mean", "max"):
        return slow.over_regions(scores, np.nanmean if fusion == "mean" else np.nanmax)
    strengths = strengths if fusion == "lbp" else {"inclusion": strengths["inclusion"]}
    confidence = np.append(np.ones(len(h) - 1), 0)
    return np.linalg.solve(*reference.linear_system(h, scores, confidence, strengths))[h.labels]


@pytest.mark.parametrize("fusion", FUSIONS)
def test_the_soh_map_is_that_of_the_equations(tree, fusion):
    slow = reference.Vilaplana(tree)
    scores = np.array([slow.soh(node) for node in sorted(tree)])
    expected = slow_fusion(tree, slow, scores, fusion, {"inclusion": 16, "adjacency": 1})
    result = saltree.saliency(tree, "soh", distance="mean", fusion=fusion)
    np.testing.assert_allclose(result, reference.stretched(expected), atol=1e-4)


@pytest.mark.parametrize("fusion", FUSIONS)
@pytest.mark.parametrize("contrast", ["global", "local"])
def test_the_hp_map_is_that_of_the_equations(tree, stack, fusion, contrast):
    slow = reference.Vilaplana(stack)
    formula = slow.local if contrast == "local" else lambda node: slow.global_(node, 0.4)
    scores = reference.stretched([formula(n) * slow.w_b(n) for n in sorted(stack)[:-1]])
    for u, v in reference.stored_adjacency(stack):
        gap = slow.distance(slow.masks[u], slow.masks[v])
        stack.edges[u, v]["weight"] = np.exp(-(gap**2) / 30**2)
    strengths = {"inclusion": 1, "adjacency": 1}
    expected = slow_fusion(stack, slow, np.append(scores, 0), fusion, strengths)
    options = {"contrast": contrast, "fusion": fusion, "distance": "mean"}
    options |= {"sigma_color": 30} if fusion == "lbp" else {}
    result, scored = saltree.saliency(tree, "hp", levels=[12, 6, 3], return_graph=True, **options)
    np.testing.assert_allclose(result, reference.stretched(expected), atol=1e-4)
    np.testing.assert_allclose(saltree.Regions(scored)["hp"][:-1], scores, atol=1e-4)


@pytest.mark.parametrize("model", MODELS)
def test_the_object_is_found_at_any_size(model):
    picture, disc = pictures.scene((700, 900))
    result = saltree.saliency(picture, model)
    assert (result.dtype, result.shape) == (np.float32, disc.shape)
    assert (result.min(), result.max()) == (0, 1)
    assert np.mean(binarize(result) != disc) < 0.002


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("fusion", FUSIONS)
@pytest.mark.parametrize("shape", [(1, 1), (1, 50), (50, 1), (3, 3), (60, 80), (1, 3000)])
def test_degenerate_pictures(model, fusion, shape):
    flat = np.full((*shape, 3), (200, 31, 77), np.uint8)
    for distance in ("sliced", "mean"):
        assert not saltree.saliency(flat, model, fusion=fusion, distance=distance).any()
    assert np.isfinite(saltree.saliency(pictures.noise(shape), model, fusion=fusion)).all()


@pytest.mark.parametrize("model", MODELS)
def test_a_hierarchy_gives_the_map_of_its_image_and_stays_unchanged(scene, model):
    h = saltree.bpt(scene)
    before = h.copy()
    np.testing.assert_array_equal(saltree.saliency(h, model), saltree.saliency(scene, model))
    assert nx.utils.graphs_equal(h, before)


def test_a_model_takes_a_users_cue(tree):
    result = saltree.saliency(tree, "soh", cue=lambda region: region.node == 3, fusion="max")
    np.testing.assert_array_equal(result, tree.mask(3))


def test_the_paper_preset_is_a_set_of_options(scene):
    h = saltree.bpt(scene, 4, start="flat_zones", cost="area")
    np.testing.assert_array_equal(
        saltree.saliency(scene, "soh", preset="paper", n_regions=4),
        saltree.saliency(h, "soh", distance=EMD(256)),
    )


def test_threads_get_the_same_map(photo):
    with ThreadPoolExecutor(4) as pool:
        maps = list(pool.map(saltree.saliency, [photo] * 8))
    assert all(np.array_equal(each, maps[0]) for each in maps)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"model": "sho"}, "model must be one of"),
        ({"model": "soh", "fusoin": "max"}, "unknown option 'fusoin'"),
        ({"model": "soh", "fusion": "min"}, "fusion must be one of"),
        ({"model": "soh", "distance": "l2"}, "distance must be one of"),
        ({"n_regions": 5}, "already built"),
    ],
)
def test_bad_options_are_refused(tree, options, cause):
    with pytest.raises(OptionError, match=cause):
        saltree.saliency(tree, **options)


def test_a_users_model_must_leave_a_map_in_range(tree):
    def unscaled(h):
        saltree.score(h, "area", "saliency")
        return h

    with pytest.raises(HierarchyError, match="not 0-1"):
        saltree.saliency(tree, unscaled)
    with pytest.raises(OptionError, match="must return the scored"):
        saltree.saliency(tree, lambda h: None)
