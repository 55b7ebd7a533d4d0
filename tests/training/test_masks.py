"""Ignored pixels on nodes, in training and in upper bounds, and masks as strokes."""

import numpy as np
import pytest

import saltree
from saltree import Dataset
from saltree.builders import BPT
from saltree.cues import Columns
from saltree.errors import DatasetError, OptionError
from saltree.graph import Regions
from saltree.graph.operations.truth import write_truth
from saltree.metrics import Mask
from saltree.parallel import Workers
from saltree.training.graphs import TrainingGraphs
from saltree.training.table import Sampling, tabulate
from tests import pictures
from tests.mask_kinds import KINDS, VOC, objects, paletted, save

# Four stripes of 40 columns. The first is ignored, and the second half object and half ignored.
STRIPES = np.arange(4).repeat(40)[None].repeat(30, axis=0)
PHOTO = np.uint8([(250, 0, 0), (0, 250, 0), (0, 0, 250), (90, 90, 90)])[STRIPES]
LABELS = np.uint8([255, 255, 1, 255, 0, 0, 0, 0]).repeat(20)[None].repeat(30, axis=0)
TRUTH = paletted(LABELS, VOC)
OPTIONS = {"cues": ["area"], "smooth": False, "products": 1, "jobs": 1}


def test_shares_leave_out_ignored_pixels():
    h = saltree.bpt(PHOTO, 4)
    write_truth(Regions(h), TRUTH)
    for node, data in h.nodes(data=True):
        own = LABELS[h.mask(node)]
        assert data["counted_share"] == pytest.approx((own != 255).mean())
        assert data["object_share"] == pytest.approx((own == 1).sum() / max((own != 255).sum(), 1))
    write_truth(Regions(h), LABELS == 1)
    assert not any("counted_share" in data for data in h.nodes.values())


def test_a_wholly_ignored_node_is_no_row_from_pictures_or_from_saved_graphs(tmp_path):
    image, mask = save(PHOTO, tmp_path / "a.png"), save(TRUTH, tmp_path / "b.png")
    h = saltree.bpt(PHOTO, 4)
    write_truth(Regions(h), mask)
    saltree.save(h, tmp_path / "a.saltree")
    for table in (
        saltree.node_table(image, mask, hierarchy="bpt", n_regions=4, **OPTIONS),
        saltree.node_table(tmp_path / "a.saltree", **OPTIONS),
    ):
        rows = sorted(zip(table.weight.round(6), table.share, strict=True))
        assert rows == [(0.2, 1), (0.4, 0), (0.4, 0)]
    with pytest.raises(OptionError, match="need masks="):
        saltree.node_table(tmp_path / "a.saltree", ignore_values=2, **OPTIONS)


@pytest.mark.parametrize(("right", "weight"), [(0, 2), (255, 1)])
def test_an_ignored_margin_is_not_taken_for_an_empty_picture(right, weight, tmp_path):
    labels = np.full(STRIPES.shape, right, np.uint8)
    labels[:, :4], labels[:, 4:40] = 0, 1
    examples = Dataset(
        save(PHOTO, tmp_path / "a.png"), save(paletted(labels, VOC), tmp_path / "b.png")
    )
    graphs, sampling = TrainingGraphs(BPT(4)), Sampling(per_image=9, empty_every=1)
    table = tabulate(examples, graphs, Columns(("area",)), sampling, Workers(1))
    assert table.weight.sum() == pytest.approx(weight)


@pytest.mark.parametrize("auto_exposure", [False, True])
def test_the_gray_copy_is_stretched_only_if_the_model_stretches(auto_exposure, tmp_path):
    dark = STRIPES.astype(np.uint8) * 20
    examples = Dataset(save(dark, tmp_path / "a.png"), save(TRUTH, tmp_path / "b.png"))
    graphs = TrainingGraphs(BPT(4, auto_exposure=auto_exposure), auto_exposure=auto_exposure)
    table = tabulate(examples, graphs, Columns(("lab",)), Sampling(gray_every=1), Workers(1))
    np.testing.assert_allclose(*np.split(table.features, 2), atol=1e-3)


def test_an_image_that_is_wholly_ignored_is_neither_fitted_nor_scored(tmp_path):
    images, masks = pictures.write_data_set(tmp_path, 4)
    for name in "ad":
        save(np.full((48, 64), 7, np.uint8), masks / f"{name}.png")
    model = saltree.train(images, masks, ignore_values=7, validation=0.5, jobs=1)
    assert model.training["validation"]["images"] == 1


def test_a_folder_of_arrays_trains_the_same_head(tmp_path):
    images, masks = pictures.write_data_set(tmp_path, 3)
    (tmp_path / "arrays").mkdir()
    for path in masks.iterdir():
        np.save(tmp_path / "arrays" / path.stem, saltree.metrics.read_mask(path))
    first, second = (
        saltree.train_head("soh", images, each, ["lab"], jobs=1).cue.classifier[-1].coef_
        for each in (masks, tmp_path / "arrays")
    )
    np.testing.assert_array_equal(first, second)


def test_swapped_folders_are_refused(tmp_path):
    images, masks = pictures.write_data_set(tmp_path, 3)
    with pytest.raises(DatasetError, match="arguments may be swapped"):
        saltree.train(masks, images, **OPTIONS)


def test_upper_bounds_leave_out_ignored_pixels():
    h = saltree.bpt(PHOTO, 4)
    for bound in (saltree.upper_bound(h, TRUTH), saltree.upper_bound(h, Mask.read(TRUTH))):
        assert (bound.node_iou, bound.leaves_iou) == (1, 1)
        assert [h.mask(leaf)[0, 50] for leaf in bound.leaves] == [True]
    assert saltree.upper_bound(h, LABELS, object_values=1).leaves_iou == 0.5
    assert saltree.upper_bound(h, LABELS, ignore_values=1, object_values=9).node_iou == 0


@pytest.mark.parametrize("kind", ["0-1.png", "voc.png", "cut-out.png"])
def test_a_stroke_is_read_as_any_mask(kind, tmp_path):
    labels = objects(0)
    _, h = saltree.saliency(pictures.scene(labels.shape)[0], "soh", return_graph=True)
    expected = saltree.correct(h, labels > 0)
    path = save(KINDS[kind](labels), tmp_path / kind)
    for stroke in (path, path.read_bytes(), Mask(labels > 0)):
        np.testing.assert_array_equal(saltree.correct(h, stroke), expected)
