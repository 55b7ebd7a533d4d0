"""The model dino, on the real backbone. The first run downloads it."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.special import erf, log_softmax

import saltree
from saltree.backbones import DINOv2, dinov2, runtime
from saltree.backbones import dinov2_onnx as network
from saltree.cues import pool_dino
from saltree.errors import BackboneError
from saltree.metrics import binarize
from tests import pictures

pytest.importorskip("onnx", reason="needs the extra deep")

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def weights_path():
    return dinov2.find_weights(dinov2.PUBLISHED)


def slow_dinov2(w, square):
    """The transformer as it is published, in numpy."""

    def norm(x):
        return (x - x.mean(axis=1, keepdims=True)) / np.sqrt(x.var(axis=1, keepdims=True) + 1e-6)

    def affine(x, name):
        weight = w[f"{name}.weight"]
        return (
            norm(x) * weight if weight.ndim == 1 else x @ weight.reshape(len(weight), -1).T
        ) + w[f"{name}.bias"]

    gap = np.abs((np.arange(22)[:, None] + 0.5) * 37 / 22 - 0.5 - np.arange(-2, 39))
    cubic = np.where(
        gap < 1, 1.25 * gap**3 - 2.25 * gap**2 + 1, -0.75 * (gap - 1) * (gap - 2) ** 2 * (gap < 2)
    )
    places = w["embeddings.position_embeddings"][0]
    padded = np.pad(places[1:].reshape(37, 37, -1), ((2, 2), (2, 2), (0, 0)), "edge")
    pixels = (square / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    patches = [
        pixels[y : y + 14, x : x + 14].transpose(2, 0, 1).ravel()
        for y in range(0, 308, 14)
        for x in range(0, 308, 14)
    ]
    x = affine(np.array(patches), "embeddings.patch_embeddings.projection")
    x += np.einsum("ai,bj,ijc->abc", cubic, cubic, padded, optimize=True).reshape(x.shape)
    x = np.vstack([w["embeddings.cls_token"][0] + places[0], x])
    tokens, attention = [], []
    for block in (f"encoder.layer.{k}." for k in range(12)):
        normed = affine(x, block + "norm1")
        q, k, v = (
            affine(normed, f"{block}attention.attention.{part}").reshape(-1, 6, 64).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        logs = log_softmax(q @ k.swapaxes(1, 2) / 8, axis=2)
        mixed = (np.exp(logs) @ v).swapaxes(0, 1).reshape(x.shape)
        x = x + affine(mixed, block + "attention.output.dense") * w[block + "layer_scale1.lambda1"]
        hidden = affine(affine(x, block + "norm2"), block + "mlp.fc1")
        x = (
            x
            + affine(hidden * (1 + erf(hidden / 2**0.5)) / 2, block + "mlp.fc2")
            * w[block + "layer_scale2.lambda1"]
        )
        tokens.append(norm(x))
        attention.append(logs[:, 0].T)
    return np.hstack([tokens[7], tokens[11], *attention[8:]])[1:]


def test_the_network_is_dinov2(weights_path, photo):
    from safetensors.numpy import load_file

    weights, square = load_file(weights_path), np.array(Image.fromarray(photo).resize((308, 308)))
    expected = slow_dinov2(weights, square)
    exact = runtime.open_session(network.build(weights, quantized=False), on_gpu=False)
    batch = np.stack([network.to_patches(square[::-1]), network.to_patches(square)])
    np.testing.assert_allclose(exact.run(None, {"patches": batch})[0][1], expected, atol=5e-3)
    quantized = DINOv2(weights_path.parent, "cpu")(square).reshape(expected.shape)
    assert np.corrcoef(quantized[:, :768].ravel(), expected[:, :768].ravel())[0, 1] > 0.97


def test_the_cup_is_found_and_explained(photo):
    result, h = saltree.saliency(photo, "dino", return_graph=True)
    mask = binarize(result)
    assert mask[30:110, 110:180].all()
    assert not mask[:, :25].any()
    assert not mask[:, 260:].any()
    assert h.nodes[0]["dino"].shape == (792,)
    assert saltree.explain(h, pixel=(70, 145)).value == pytest.approx(result[70, 145], abs=1e-5)


def test_it_gives_its_pinned_map():
    """Allow for a few regions that another processor's 8-bit products move."""
    pinned = np.asarray(Image.open(HERE / "dino.png")) / 255
    error = np.abs(saltree.saliency(saltree.demo_photo(), "dino") - pinned)
    assert error.mean() < 0.015
    assert np.mean(error > 0.1) < 0.03


@pytest.mark.parametrize("options", [{}, {"device": "cpu"}, {"hierarchy": "bpt"}], ids=str)
def test_the_backbone_runs_once_for_each_look(options, scene, monkeypatch):
    runs, batch = [], DINOv2.batch
    monkeypatch.setattr(DINOv2, "batch", lambda *given: runs.append(1) or batch(*given))
    _, h = saltree.saliency(scene, "dino", return_graph=True, **options)
    saltree.saliency(h, "dino")
    assert len(runs) == 1 + len(h.graph.get("looks", ()))


def test_it_scores_a_tree_of_colors_too(photo):
    on_bpt = saltree.saliency(saltree.bpt(photo, 300), "dino", device="cpu") > 0.5
    assert np.mean(on_bpt != (saltree.saliency(photo, "dino") > 0.5)) < 0.05


@pytest.mark.parametrize(("shaded", "pixels"), [(False, 3), (True, 8)])
def test_a_box_on_white_is_kept_whole(shaded, pixels):
    """The shaded box has a side that is nearly white, of which the revision takes bits."""
    picture, mask = pictures.box(shaded)
    assert pictures.outline_error(saltree.saliency(picture, "dino") > 0.5, mask) <= pixels


def test_wood_alone_has_no_object():
    assert np.mean(saltree.saliency(saltree.demo_photo()[100:380, 490:], "dino") > 0.5) < 0.02


def test_batches_and_folders_give_the_same_features(weights_path, photo):
    graphs = [saltree.bpt(picture, 5) for picture in (photo, photo[::-1], photo)]
    pool_dino(graphs[:2], device="cpu")
    pool_dino(graphs[2], backbone=weights_path.parent, device="cpu")
    first, flipped, alone = (saltree.Regions(h)["dino"] for h in graphs)
    np.testing.assert_array_equal(first, alone)
    assert not np.allclose(first, flipped)


def test_a_missing_backbone_says_what_to_do(scene, tmp_path, monkeypatch):
    def offline(*arguments, **keywords):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    with pytest.raises(BackboneError, match=r"Connect once.*backbone=FOLDER"):
        saltree.saliency(scene, "dino", backbone="nobody/nothing")
    with pytest.raises(BackboneError, match="has no model"):
        saltree.saliency(scene, "dino", backbone=tmp_path)
    (tmp_path / "model.safetensors").write_text("damaged")
    with pytest.raises(BackboneError, match="does not hold the weights"):
        saltree.saliency(scene, "dino", backbone=tmp_path)
    monkeypatch.setattr(dinov2, "find_spec", lambda name: None)
    with pytest.raises(BackboneError, match="extra deep"):
        saltree.saliency(scene, "dino", backbone=tmp_path)


def test_the_default_model_imports_nothing_of_the_extras():
    code = (
        "import sys, saltree; saltree.saliency(saltree.demo_photo()[::9, ::9]);"
        "print(*{'torch', 'onnx', 'huggingface_hub'} & set(sys.modules))"
    )
    assert not subprocess.check_output([sys.executable, "-c", code]).strip()


def test_a_run_leaves_no_telemetry_in_the_home_folder(weights_path, tmp_path):
    code = f"import saltree as s; s.backbones.DINOv2({str(weights_path.parent)!r})(s.demo_photo())"
    settings = {k: v for k, v in os.environ.items() if not k.startswith(("ORT_", "XDG_"))}
    subprocess.run([sys.executable, "-c", code], env=settings | {"HOME": str(tmp_path)}, check=True)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


def test_a_users_own_setting_of_telemetry_wins(monkeypatch):
    runtime._onnxruntime()
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "0")
    runtime._onnxruntime()
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "0"


@pytest.fixture
def other_weights(weights_path, tmp_path):
    from safetensors.numpy import load_file, save_file

    weights = load_file(weights_path)
    weights["embeddings.cls_token"] *= -1
    save_file(weights, tmp_path / "model.safetensors")
    return tmp_path


def test_other_weights_are_refused_unless_the_head_was_made_for_them(other_weights, scene):
    _, h = saltree.saliency(scene, "dino", return_graph=True)
    for source in (scene, h):  # on a graph that has the features, the option still counts
        with pytest.raises(BackboneError, match="other weights"):
            saltree.saliency(source, "dino", backbone=other_weights)
    tuned = DINOv2(other_weights, digest=None)
    with pytest.raises(BackboneError, match=r"decoder .* was trained on"):
        saltree.saliency(scene, "dino", backbone=tuned)
    model = saltree.load_model(HERE.parent / "released/models/dino-head.json").replace(
        backbone=tuned
    )
    saltree.save_model(model, other_weights / "model.json")
    loaded = saltree.load_model(other_weights / "model.json")
    np.testing.assert_array_equal(saltree.saliency(scene, loaded), saltree.saliency(scene, model))
    with pytest.raises(BackboneError, match="other weights"):
        saltree.saliency(scene, loaded, backbone=dinov2.PUBLISHED)


def test_changed_weights_in_a_folder_change_the_stamp(other_weights, weights_path):
    from saltree.batch.plan import fingerprint

    before = fingerprint(DINOv2(other_weights, digest=None))
    (other_weights / "model.safetensors").write_bytes(weights_path.read_bytes())
    assert fingerprint(DINOv2(other_weights, digest=None)) != before


def test_the_published_weights_are_fetched_at_their_revision(monkeypatch):
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *names, revision: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *names, revision: revision)
    assert dinov2.find_weights(dinov2.PUBLISHED).name == "ed25f3a31f01632728cabb09d1542f84ab7b0056"


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_listed_gpu_that_does_not_work_is_not_taken(monkeypatch):
    onnxruntime = runtime._onnxruntime()
    if runtime.takes_gpu("auto"):
        pytest.skip("this machine has a GPU")
    listed = ["CUDAExecutionProvider", "CPUExecutionProvider"]
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: listed)
    monkeypatch.setattr(runtime, "_has_gpu", runtime._has_gpu.__wrapped__)
    assert not runtime.takes_gpu("auto")
    with pytest.raises(BackboneError, match="needs a GPU that works"):
        runtime.takes_gpu("cuda")


def test_the_recipe_trains_on_the_object_tree_and_its_model_can_be_saved(tmp_path, scene):
    folders = pictures.write_data_set(tmp_path, 4)
    model = saltree.batch.train_recipe("dino", *folders, n_regions=20, validation=0)
    saltree.save_model(model, tmp_path / "mine.json")
    found, h = saltree.saliency(scene, tmp_path / "mine.json", return_graph=True)
    np.testing.assert_array_equal(found, saltree.saliency(scene, model))
    assert h.graph["builder"]["hierarchy"] == "object_tree"
    assert {"probability.learned", "decoder_saliency", "dino"} <= h.nodes[0].keys()


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_any_number_of_threads_gives_the_same_map_and_a_forked_process_ends():
    code = """if True:
        import os, sys, zlib, saltree
        def show():
            print(zlib.crc32(saltree.saliency(saltree.demo_photo(), "dino")), flush=True)
        show()
        sys.exit(os.wait()[1] if os.fork() else show())
    """
    printed = [
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"OMP_NUM_THREADS": n}, timeout=200
        ).split()
        for n in "13"
    ]
    assert printed[0] == printed[1] == 2 * printed[0][:1]
