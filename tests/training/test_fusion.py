"""The learned fusion, and fitting it."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from PIL import Image

import saltree
from saltree import Dataset
from saltree.cli import main
from saltree.errors import DatasetError, OptionError, StructureError
from saltree.graph.schema import EDGE_KINDS
from saltree.models import LearnedPropagation, hp, soh
from saltree.parallel import Workers
from saltree.training.fusion import _joined, loss_and_slopes, read_targets
from tests import pictures

QUICK = {"steps": 60, "validation": 0, "jobs": 1}


@pytest.fixture
def folders(tmp_path):
    return pictures.write_data_set(tmp_path, 4)


@pytest.mark.parametrize("model", ["soh", "hp"])
def test_the_graph_holds_the_energy_that_gave_the_map(scene, model, tmp_path):
    found, h = saltree.saliency(scene, model, fusion="learned", return_graph=True)
    assert np.mean((found > 0.5) != pictures.scene()[1]) < 0.01
    saltree.save(h, tmp_path / "h.saltree")
    h = saltree.load(tmp_path / "h.saltree")
    terms = {"weight": "learned_weight", "confidence": "learned_confidence"}
    means = saltree.infer(h, model, inclusion=1, adjacency=1, **terms).mean
    np.testing.assert_allclose(saltree.paint(h, means, "leaves", normalize=True), found, atol=1e-5)
    assert saltree.explain(h, 0).value == pytest.approx(h.nodes[0]["saliency"])


@given(pictures.trees(adjacency=("all", "leaves")))
def test_any_tree_is_fused_to_values_among_its_scores(h):
    saltree.fuse(h, "area", "learned", stretch=False)
    regions = saltree.Regions(h)
    assert np.allclose(regions["saliency"].clip(1, regions["area"].max()), regions["saliency"])


def test_it_is_refused_for_a_pyramid_and_for_a_trained_model(scene):
    with pytest.raises(StructureError, match="learned fusion"):
        saltree.fuse(saltree.pyramid(scene), "area", "learned")
    with pytest.raises(OptionError, match="train_fusion"):
        saltree.saliency(scene, fusion="learned")


def test_another_fusion_leaves_no_stale_terms(tree):
    saltree.fuse(tree, "area", "learned")
    saltree.fuse(tree, "area", "mean")
    assert not nx.get_edge_attributes(tree, "learned_weight")
    assert not nx.get_node_attributes(tree, "learned_confidence")


@pytest.mark.parametrize("stretch", [True, False])
def test_the_slopes_of_the_loss_agree_with_finite_differences(folders, stretch):
    reads = {"kinds": EDGE_KINDS, "attributes": (), "edge_attributes": ()}
    examples = Dataset(*folders, max_images=2)
    terms, targets = _joined(read_targets(hp.replace(n_regions=12), examples, reads, Workers(1)))
    terms = terms._replace(inputs=[each.astype(float) for each in terms.inputs])
    generator = np.random.default_rng(0)
    networks, steps = (
        [generator.normal(0, size, (3, each.shape[1] + 2)) for each in terms.inputs]
        for size in (0.3, 1e-5)
    )
    slopes = loss_and_slopes(networks, terms, targets, stretch)[1]
    for k, step in enumerate(steps):
        moved = ([*networks[:k], networks[k] + s * step, *networks[k + 1 :]] for s in (1, -1))
        above, below = (loss_and_slopes(each, terms, targets, stretch)[0] for each in moved)
        assert np.sum(slopes[k] * step) == pytest.approx((above - below) / 2, rel=1e-2)


def linked_by_side(image):
    """Join the leaves of each half of the picture, by edges that only an attribute tells apart."""
    h = saltree.bpt(image, 48, start=np.arange(48).reshape(6, 8).repeat(8, 0).repeat(8, 1))
    is_left = {leaf: h.nodes[leaf]["centroid"][1] < 32 for leaf in h.leaves}
    pairs = [(u, v) for u in h.leaves for v in range(u) if not h.has_edge(u, v)]
    h.add_edges_from(
        ((u, v, {"same": int(is_left[u] == is_left[v])}) for u, v in pairs), kind="own"
    )
    return h


def test_it_learns_from_a_users_own_edges_and_attributes(folders, tmp_path, scene):
    truth = np.tile(np.arange(64) < 32, (48, 1))
    for path in folders[1].iterdir():
        Image.fromarray(truth).save(path)

    @saltree.array_cue
    def noisy(regions):
        return np.random.default_rng(0).random(len(regions)) + (regions.position[:, 1] < 0.5) / 2

    base = soh.replace(builder=linked_by_side, cue=noisy)
    model = saltree.train_fusion(base, *folders, kinds="own", edge_attributes="same", **QUICK)
    saltree.save_model(model, tmp_path / "model.json")
    loaded = saltree.load_model(tmp_path / "model.json", [linked_by_side, noisy])
    assert loaded.fusion == model.fusion
    found, h = saltree.saliency(scene, loaded, return_graph=True)
    assert np.abs(found - truth).mean() < np.abs(saltree.saliency(scene, base) - truth).mean() / 2
    own = [edge for *_, edge in h.edges(data=True) if edge["kind"] == "own"]
    across, within = ([e["learned_weight"] for e in own if e["same"] == k] for k in (0, 1))
    assert np.median(within) > 3 * np.median(across)


def test_the_seed_decides_the_result(folders):
    model = hp.replace(n_regions=20, levels=(20, 5))
    fits = [saltree.train_fusion(model, *folders, **QUICK, seed=seed) for seed in (1, 1, 2)]
    assert fits[0] == fits[1] != fits[2]


def test_the_command(folders, tmp_path):
    output = tmp_path / "model.json"
    words = ["train", *folders, "-o", output, "--base", "soh", "--fit-fusion", "--set", "steps=5"]
    with pytest.raises(SystemExit, match="0"):
        main([*map(str, words), "--jobs", "1"])
    assert saltree.load_model(output).fusion.name == "learned"


def test_what_cannot_be_fitted_is_refused(folders):
    with pytest.raises(DatasetError, match="'simlar'"):
        saltree.train_fusion("soh", *folders, kinds=["simlar"], **QUICK)
    with pytest.raises(OptionError, match="from the mask"):
        saltree.train_fusion("soh", *folders, attributes=["object_share"], **QUICK)
    with pytest.raises(OptionError, match="one for each kind"):
        LearnedPropagation(kinds=["inclusion"])
