"""The object tree, with the shipped decoders on the real backbones."""

import subprocess
import sys
from functools import partial
from importlib.util import find_spec

import numpy as np
import pytest
from scipy import ndimage

import saltree
from saltree.backbones import Compact, DINOv2
from saltree.backbones.compact import WEIGHTS
from saltree.batch.plan import fingerprint
from saltree.cues import BackboneFeatures, DecoderSaliency, Dino
from saltree.errors import BackboneError, CueError, OptionError
from tests import pictures

needs_deep = pytest.mark.skipif(not find_spec("onnx"), reason="needs the extra deep")
BACKBONES = ["compact", pytest.param("dino", marks=needs_deep)]


@pytest.fixture(scope="module")
def tree(photo):
    return saltree.object_tree(photo, 40)


def adjacency(h):
    return {(min(u, v), max(u, v)): d for u, v, d in h.edges(data=True) if d["kind"] == "adjacency"}


def slow_contour(contours, first, second):
    """Return the mean, over the sides where two masks touch, of the higher of both pixels."""
    values = []
    for c, a, b in ((contours, first, second), (contours.T, first.T, second.T)):
        values += np.maximum(c[1:], c[:-1])[(a[1:] & b[:-1]) | (b[1:] & a[:-1])].tolist()
    return np.mean(values)


def test_it_is_a_valid_tree_of_connected_leaves_and_rising_altitudes(tree):
    tree.validate()
    altitudes = saltree.Regions(tree)["altitude"]
    assert (np.diff(altitudes) >= 0).all()
    assert 0 < altitudes[-1] <= 1
    assert [ndimage.label(tree.mask(leaf))[1] for leaf in tree.leaves] == [1] * 40


def test_edges_carry_the_mean_of_the_contour_map(tree, photo):
    contours = saltree.object_contours(photo)
    for (u, v), edge in list(adjacency(tree).items())[::7]:
        assert edge["contour"] == pytest.approx(slow_contour(contours, tree.mask(u), tree.mask(v)))
        assert edge["weight"] == pytest.approx(np.exp(-10 * edge["contour"]))
    assert len({frozenset(edge) for *_, edge in tree.edges(data=True)}) == 1


def test_derived_and_saved_graphs_keep_the_contours(tree, photo, tmp_path):
    lean = saltree.object_tree(photo, 40, adjacency="leaves")
    saltree.save(tree, tmp_path / "tree.saltree")
    for expected, found in (
        (tree.levels([9, 4]), lean.levels([9, 4])),
        (tree, saltree.load(tmp_path / "tree.saltree")),
    ):
        assert adjacency(found).keys() == adjacency(expected).keys()
        for pair, edge in adjacency(expected).items():
            assert adjacency(found)[pair] == pytest.approx(edge)
        assert len({frozenset(edge) for *_, edge in found.edges(data=True)}) == 1


@pytest.mark.parametrize("backbone", BACKBONES)
def test_the_nodes_keep_what_the_cues_would_compute(photo, backbone):
    tree = saltree.object_tree(photo, 40, backbone=backbone)
    features = Dino() if backbone == "dino" else BackboneFeatures(Compact(backbone))
    for name, cue in ((backbone, features), ("decoder_saliency", DecoderSaliency(backbone))):
        bare = saltree.Regions(tree.copy())
        bare.erase([name])
        np.testing.assert_allclose(saltree.Regions(tree)[name], cue(bare), atol=1e-3)


@needs_deep
def test_the_backbone_runs_once_for_builder_and_cues(photo, monkeypatch):
    runs, batch = [], DINOv2.batch
    monkeypatch.setattr(DINOv2, "batch", lambda *given: runs.append(1) or batch(*given))
    both = saltree.cues.Columns((Dino(), DecoderSaliency("dino")))
    for build in (partial(saltree.object_tree, backbone="dino"), saltree.bpt):
        runs.clear()
        saltree.score(build(photo, 10), both, "both")
        assert len(runs) == 1


def test_a_users_cost_reads_contours_and_features(tree, photo):
    seen = []

    def learned(a, b, boundary):
        seen.append(a)
        squared = np.square(a.features["embedding"] - b.features["embedding"]).sum()
        unlike, share = squared / (squared + 2), min(a.area, b.area) / 60_000
        total = 0.6 * boundary.contour + 0.4 * unlike
        return total * np.sqrt(share / (share + 0.01))

    own = saltree.object_tree(photo, 40, cost=learned, layers={"depth": np.ones((200, 300))})
    np.testing.assert_array_equal(saltree.Regions(own).parent, saltree.Regions(tree).parent)
    last = next(data for data in tree.nodes.values() if data["area"] == seen[-1].area)
    np.testing.assert_allclose(seen[-1].features["backbone"], last["compact"], atol=1e-3)
    assert seen[-1].features["saliency"] == pytest.approx(last["decoder_saliency"])
    assert seen[-1].layers == {"depth": 1}
    with pytest.raises(CueError, match="finite"):
        saltree.object_tree(photo, cost=lambda a, b, boundary: np.nan)


def test_with_the_plain_cost_an_altitude_is_the_contour_between_the_children(photo):
    h = saltree.object_tree(photo, 12, cost="contour")
    for node in range(12, 23):
        a, b = np.flatnonzero(saltree.Regions(h).parent == node)
        assert h.nodes[node]["altitude"] == pytest.approx(h.edges[a, b]["contour"])


@pytest.mark.parametrize("backbone", BACKBONES)
def test_objects_that_are_not_salient_are_nodes_too(backbone):
    from skimage.data import coins

    picture = coins()
    labels = ndimage.label(
        ndimage.binary_opening(ndimage.binary_fill_holes(picture > 110), iterations=5)
    )[0]
    h = saltree.object_tree(picture, backbone=backbone)
    ious = [saltree.upper_bound(h, labels == k).node_iou for k in range(1, labels.max() + 1)]
    assert np.median(ious) > 0.85


@pytest.mark.parametrize("shaded", [False, True])
@pytest.mark.parametrize("backbone", BACKBONES)
def test_a_box_on_white_is_one_node_with_straight_sides(shaded, backbone):
    picture, mask = pictures.box(shaded)
    h = saltree.object_tree(picture, backbone=backbone)
    found = h.mask(saltree.upper_bound(h, mask).node)
    assert pictures.outline_error(found, mask) <= 3


@pytest.mark.parametrize("shape", [(1, 1), (1, 50), (50, 2), (900, 700)])
@pytest.mark.parametrize("levels", [1, 256])
def test_any_picture_gives_a_tree(shape, levels):
    h = saltree.object_tree(pictures.noise(shape, levels=levels), 8, working_size=100)
    h.validate()
    assert h.nodes[h.root]["area"] == np.prod(shape)


@pytest.mark.parametrize("model", ["soh", "hp", "boosted"])
def test_models_take_it_by_name(model):
    picture, mask = pictures.scene((96, 128))
    found = saltree.saliency(picture, model, hierarchy="object_tree", n_regions=30)
    assert found[mask].mean() > found[~mask].mean() + 0.3


@needs_deep
def test_the_record_leaves_out_where_the_weights_lie(scene):
    record = saltree.object_tree(scene, 5, backbone=DINOv2(device="cpu")).graph["builder"]
    assert record == saltree.object_tree(scene, 5, backbone="dino").graph["builder"]
    assert (record["hierarchy"], record["backbone"]) == ("object_tree", "dino")


def test_bad_options_are_refused(scene):
    for options in ({"cost": "ward"}, {"decoder": 3}, {"backbone": 3}, {"backbone": DINOv2}):
        with pytest.raises(OptionError):
            saltree.object_tree(scene, **options)
    with pytest.raises(BackboneError, match="no shipped decoder"):
        saltree.object_tree(scene, backbone=lambda rgb: np.zeros((18, 18, 128)))
    with pytest.raises(BackboneError, match="trained on DINOv2"):
        saltree.object_tree(scene, decoder=WEIGHTS / "dino_decoder.onnx")


def test_stamps_and_model_files_notice_a_changed_decoder(scene, tmp_path):
    path, shipped = tmp_path / "mine.onnx", (WEIGHTS / "compact_decoder.onnx").read_bytes()
    path.write_bytes(shipped)
    model = saltree.models.soh.replace(hierarchy="object_tree", decoder=path)
    saltree.save_model(model, tmp_path / "model.json")
    loaded, before = saltree.load_model(tmp_path / "model.json"), fingerprint(model)
    np.testing.assert_array_equal(saltree.saliency(scene, loaded), saltree.saliency(scene, model))
    assert not before.has_own_code
    path.write_bytes(shipped + b"\x28\x02")  # another model_version
    assert fingerprint(model) != before
    with pytest.raises(BackboneError, match="saved with"):
        saltree.saliency(scene, loaded)
    assert saltree.saliency(scene, loaded, decoder_digest=None).max() == 1


def test_running_it_does_not_import_pytorch():
    code = "import sys, saltree as s; s.object_tree(s.demo_photo()); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"False"
