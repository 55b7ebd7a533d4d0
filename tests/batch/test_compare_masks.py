"""Folders of masks of every kind, and of maps with other names and sizes."""

from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

import saltree
from saltree.errors import DatasetError
from saltree.metrics import Evaluation, Mask
from tests.mask_kinds import (
    KINDS,
    VOC,
    gray_edges,
    objects,
    outline,
    outlined,
    paletted,
    save,
    white,
)

LABELS = [objects(seed) for seed in range(12)]


def saliency(labels):
    noise = np.random.default_rng(0).random(labels.shape)
    return (ndimage.gaussian_filter(np.roll(labels > 0, 4) * 160.0, 3) + 90 * noise).astype("u1")


def folder(name, make, pattern="{}.png"):
    for number, labels in enumerate(LABELS):
        save(make(labels), Path(name, pattern.format(number)))
    return Path(name)


def scores(maps, masks, **options):
    return saltree.compare(None, masks, {"m": maps}, jobs=1, **options).summary("m")


def expected(truth=lambda labels: labels > 0, make=saliency):
    evaluation = Evaluation()
    for labels in LABELS:
        evaluation.add(make(labels), truth(labels))
    return evaluation.summary()


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("kind", KINDS)
def test_the_same_twelve_objects_score_the_same_in_each_kind(kind):
    masks = folder("masks", KINDS[kind], "{}" + Path(kind).suffix)
    assert scores(folder("maps", saliency), masks) == pytest.approx(expected(), abs=1e-12)


def test_an_outline_of_255_is_ignored():
    masks = folder("masks", lambda labels: paletted(outlined(labels), VOC))
    right = expected(lambda labels: Mask(labels > 0, ~outline(labels)))
    assert scores(folder("maps", saliency), masks, report="report") == pytest.approx(right)


@pytest.mark.parametrize("dtype", [bool, "uint8", "int64", "float32"])
def test_folders_of_arrays_are_read(dtype):
    Path("maps").mkdir()
    Path("masks").mkdir()
    for number, labels in enumerate(LABELS):
        np.save(f"maps/{number}.npy", saliency(labels) / 255)
        np.save(f"masks/{number}.npy", labels.astype(dtype))
    assert scores("maps", "masks") == pytest.approx(expected())


def test_maps_with_a_common_suffix_pair():
    maps, masks = folder("maps", saliency, "{}_sal_fuse.png"), folder("masks", white)
    assert scores(maps, masks) == pytest.approx(expected())
    Path("maps/1_sal_fuse.png").unlink()
    with pytest.raises(DatasetError, match=r"no map in maps for 1 file.*1\.png"):
        scores(maps, masks)
    assert len(saltree.compare(None, masks, maps, partial=True).images) == 11


def test_a_map_of_another_size_is_resized_on_request():
    maps = folder("maps", lambda labels: ndimage.zoom(white(labels), (74 / 72, 1), order=0))
    masks = folder("masks", white)
    with pytest.raises(DatasetError, match=r"96 x 74 .* 96 x 72; resize=True"):
        scores(maps, masks)
    assert scores(maps, masks, resize=True)["iou_at_half"] > 0.97


def test_swapped_folders_are_refused():
    with pytest.raises(DatasetError, match="arguments may be swapped"):
        scores(folder("masks", white), folder("maps", saliency))


def test_swapped_folders_are_refused_if_the_maps_are_nearly_binary():
    def crisp(labels):
        levels = white(labels)
        levels[60:68, 70:80] = np.arange(30, 110).reshape(8, 10)
        return levels

    maps, masks = folder("maps", crisp), folder("masks", gray_edges)
    assert scores(maps, masks)["max_f"] == 1
    with pytest.raises(DatasetError, match="have shaded areas"):
        scores(masks, maps)
    assert scores(masks, maps, object_values=range(129, 256))["max_f"] == 1
    for truths in (masks, folder("ranks", KINDS["ranks.png"])):
        assert scores(folder("binary", white), truths)["max_f"] == 1
