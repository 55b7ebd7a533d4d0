"""What the decoder learns from: labels, views and targets. None of it needs PyTorch."""

import json

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat
from skimage.segmentation import find_boundaries

from saltree import Dataset
from saltree.errors import DatasetError
from saltree.training.decoder import targets, views
from saltree.training.decoder.scenes import IGNORED, Scene
from saltree.training.decoder.sources import (
    find_instances,
    find_segmentations,
    salient_masks,
)
from saltree.training.decoder.workspace import Cache, View
from tests import pictures


def disc(shape=(96, 128)):
    rgb, mask = pictures.scene(shape, center=(0.5, 0.35))
    return Scene(rgb, mask[None].astype(np.uint8), "some objects", salient=True)


def test_small_instances_lie_on_large_ones_and_crowds_are_ignored(tmp_path):
    pictures.write_data_set(tmp_path, 1)
    boxes = [(10, 10, 20, 20, 0), (0, 0, 40, 40, 0), (50, 0, 60, 10, 1)]
    annotations = [
        {"image_id": 7, "iscrowd": crowd, "segmentation": [[a, b, c, b, c, d, a, d]]}
        for a, b, c, d, crowd in boxes
    ]
    images = [
        {"id": k, "file_name": name, "height": 48, "width": 64}
        for k, name in ((7, "a.png"), (8, "absent.png"))
    ]
    (tmp_path / "all.json").write_text(json.dumps({"images": images, "annotations": annotations}))
    (found,) = find_instances(tmp_path / "images", tmp_path / "all.json")
    labels = found.read().labels[0]
    assert [labels[30, 30], labels[15, 15], labels[5, 55], labels[45, 45]] == [2, 1, IGNORED, 0]

    (tmp_path / "all.json").write_text("[]")
    with pytest.raises(DatasetError, match="COCO"):
        find_instances(tmp_path / "images", tmp_path / "all.json")


def test_each_persons_segmentation_is_kept_and_contours_are_their_mean(tmp_path):
    pictures.write_data_set(tmp_path, 1)
    halves = 1 + (np.indices((48, 64))[1] >= 32).astype(np.uint16)
    people = np.array([[{"Segmentation": halves}, {"Segmentation": np.ones_like(halves)}]])
    savemat(tmp_path / "masks/a.mat", {"groundTruth": people})
    (found,) = find_segmentations(tmp_path / "images", tmp_path / "masks")
    assert targets.planes(found.read())[0][1, 0, 30:34].tolist() == [0, 0.5, 0.5, 0]
    with pytest.raises(DatasetError, match=r"no \.mat file"):
        find_segmentations(tmp_path / "images", tmp_path / "images")


def test_targets_are_the_outline_and_leave_the_unknown_open():
    scene = disc()
    scene.labels[0, :5, -5:] = IGNORED
    target, weight = targets.planes(scene)
    np.testing.assert_array_equal(target[2], find_boundaries(scene.mask, mode="thick"))
    np.testing.assert_array_equal(target[3], scene.mask)
    assert not weight[:, :6, -5:].any()
    assert weight[0, -1, -1] < 0.1  # other objects may lie in the background
    weight = targets.planes(Scene(scene.rgb, scene.labels, "all objects", salient=False))[1]
    assert weight[0, -1, -1] == 1
    assert not weight[2:].any()


@pytest.mark.parametrize("name", ["_close_up", "_reframed", "_collage", "_small", "_empty"])
@pytest.mark.parametrize("seed", range(4))
def test_labels_follow_their_pixels_through_each_change(name, seed):
    scene = getattr(views, name)(disc(), disc, np.random.default_rng(seed))
    if scene.labelled == "some objects":
        is_red = scene.rgb[..., 0] > 135
        assert (is_red != scene.mask)[~find_boundaries(scene.mask)].mean() < 0.002


@pytest.mark.parametrize("fill", [0, 1])
@pytest.mark.parametrize("shape", [(1, 1), (3, 90), (40, 30)])
def test_every_change_takes_empty_full_and_tiny_masks(shape, fill):
    scene = Scene(pictures.noise(shape), np.full((1, *shape), fill, np.uint8), "some objects", True)
    for change, _ in views._CHANGES:
        result = change(scene, lambda: scene, np.random.default_rng(0))
        assert result.rgb.shape == (*result.labels.shape[1:], 3)
        assert result.rgb.size


@pytest.mark.parametrize("seed", range(8))
def test_a_staged_picture_has_an_object_and_follows_its_seed(seed):
    scene = disc()
    first, again = (
        views.staged(scene.rgb, scene.mask > 0, np.random.default_rng(seed)) for _ in range(2)
    )
    assert first[0].shape == (*first[1].shape, 3)
    assert 0 < first[1].mean() < 1
    np.testing.assert_array_equal(first[0], again[0])


def test_a_view_is_made_once_and_keeps_its_features(tmp_path):
    pictures.write_data_set(tmp_path, 2)
    sources, seen = salient_masks(Dataset(tmp_path / "images", tmp_path / "masks")), []

    def backbone(rgb):
        seen.append(np.asarray(Image.fromarray(rgb).resize((4, 4)), np.float32))
        return seen[-1]

    caches = [Cache(tmp_path / name, backbone, 0, sources) for name in ("one", "two")]
    first, _, second = (cache.load(View(sources[0], 1)) for cache in (caches[0], *caches))
    assert len(seen) == 2
    np.testing.assert_array_equal(first.scene.rgb, second.scene.rgb)
    np.testing.assert_allclose(first.low + first.step * first.codes, seen[0], atol=0.51)
