"""The model dino, on the real backbone. The first run downloads it."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from scipy.special import erf, log_softmax

import saltree
from saltree.cues import pool_dino
from saltree.cues.dino import backbone, network
from saltree.errors import BackboneError
from saltree.metrics import binarize

onnxruntime = pytest.importorskip("onnxruntime", reason="needs the extra deep")


@pytest.fixture(scope="module")
def weights_path():
    return backbone._find_weights(backbone.DEFAULT_BACKBONE)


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
    exact = onnxruntime.InferenceSession(network.build(weights, quantized=False))
    batch = np.stack([network.to_patches(square[::-1]), network.to_patches(square)])
    np.testing.assert_allclose(exact.run(None, {"patches": batch})[0][1], expected, atol=5e-3)
    quantized = backbone.patch_features([square], weights_path.parent, "cpu").reshape(
        expected.shape
    )
    assert np.corrcoef(quantized[:, :768].ravel(), expected[:, :768].ravel())[0, 1] > 0.97


def test_the_cup_is_found_and_explained(photo):
    result, h = saltree.saliency(photo, "dino", return_graph=True)
    mask = binarize(result)
    assert mask[30:110, 110:180].all()
    assert not mask[:, :25].any()
    assert not mask[:, 260:].any()
    assert h.nodes[0]["dino"].shape == (792,)
    assert saltree.explain(h, pixel=(70, 145)).value == pytest.approx(result[70, 145], abs=1e-5)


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
    def offline(*arguments):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    with pytest.raises(BackboneError, match=r"Connect once.*backbone=FOLDER"):
        saltree.saliency(scene, "dino", backbone="nobody/nothing")
    with pytest.raises(BackboneError, match="has no model"):
        saltree.saliency(scene, "dino", backbone=tmp_path)
    (tmp_path / "model.safetensors").write_text("damaged")
    with pytest.raises(BackboneError, match="does not hold the weights"):
        saltree.saliency(scene, "dino", backbone=tmp_path)
    monkeypatch.setattr(backbone, "find_spec", lambda name: None)
    with pytest.raises(BackboneError, match="extra deep"):
        saltree.saliency(scene, "dino", backbone=tmp_path)


def test_the_default_model_imports_no_neural_library():
    code = (
        "import sys, saltree; saltree.saliency(saltree.demo_photo()[::9, ::9]);"
        "print(*{'torch', 'onnx', 'onnxruntime', 'huggingface_hub'} & set(sys.modules))"
    )
    assert not subprocess.check_output([sys.executable, "-c", code]).strip()
