"""The scores against PySODMetrics, and Otsu's threshold against scikit-image."""

import numpy as np
import pytest
from scipy import ndimage
from skimage.filters import threshold_otsu

from saltree.metrics import Evaluation, score_map

sod = pytest.importorskip("py_sod_metrics")  # its pins have no wheels for Python 3.14
TOLERANCE = 1e-9


def generated_pair(seed):
    """Return an 8-bit map and mask: specks or blobs, under a smooth, stepped or clipped map."""
    rng = np.random.default_rng(seed)
    shape = rng.integers(12, 90, 2)
    field = ndimage.gaussian_filter(rng.normal(size=shape), rng.choice([0, 1, 4]), mode="constant")
    mask = field > np.quantile(field, rng.choice([0.1, 0.5, 0.8, 0.98]))
    saliency = rng.uniform(-0.3, 1) * ndimage.gaussian_filter(mask * 1.0, 1) + rng.random(shape)
    saliency = (saliency - saliency.min()) / np.ptp(saliency)
    if seed % 3 == 1:
        saliency = np.round(saliency * 4) / 4
    elif seed % 3 == 2:
        saliency = np.clip(3 * saliency - 1, 0, 1)
    low, high = (0, 255) if seed % 2 else (rng.integers(60), rng.integers(120, 256))
    return (low + saliency * (high - low)).astype(np.uint8), mask * np.uint8(255)


def reference(pairs, rescale):
    metrics = [sod.WeightedFmeasure(), sod.MAE(), sod.Smeasure(), sod.Emeasure()]
    handlers = {
        "precision": sod.PrecisionHandler(True, False),
        "recall": sod.RecallHandler(True, False),
        "f": sod.FmeasureHandler(True, True, beta=0.3),
        "iou": sod.IOUHandler(False, False, with_binary=True),
    }
    metrics.append(sod.FmeasureV2(handlers))
    for saliency, mask in pairs:
        pair = (saliency, mask) if rescale else (saliency / 255, mask > 128)
        for metric in metrics:
            metric.step(*pair, normalize=rescale)
    results = {key: value for metric in metrics for key, value in metric.get_results().items()}
    precision, recall, f = (results[key]["dynamic"] for key in ("precision", "recall", "f"))
    e = results["em"]["curve"]
    f_of_means = 1.3 * precision * recall / np.maximum(0.3 * precision + recall, 1e-300)
    summary = {
        "max_f": f.max(),
        "max_f_of_mean_pr": f_of_means.max(),
        "twice_mean_f": results["f"]["adaptive"],
        "weighted_f": results["wfm"],
        "mae": results["mae"],
        "s_measure": results["sm"],
        "max_e": e.max(),
        "mean_e": e.mean(),
        "iou_at_half": results["iou"]["binary"],
    }
    return summary, np.array([precision, recall, f, e])[:, ::-1]


def assert_agreement(pairs, rescale):
    evaluation = Evaluation()
    for pair in pairs:
        evaluation.add(*pair, rescale=rescale, object_values=range(129, 256))
    expected_summary, expected_curves = reference(pairs, rescale)
    summary = evaluation.summary()
    del summary["otsu_f1_of_mean_pr"], summary["boundary_iou"]
    assert summary == pytest.approx(expected_summary, abs=TOLERANCE)
    np.testing.assert_allclose(evaluation.curves(), expected_curves, rtol=0, atol=TOLERANCE)


@pytest.mark.parametrize("rescale", [True, False])
@pytest.mark.parametrize("seed", range(60))
def test_generated_map(seed, rescale):
    assert_agreement([generated_pair(seed)], rescale)


def test_data_set_of_mixed_sizes():
    assert_agreement([generated_pair(seed) for seed in range(100, 120)], rescale=True)


def painted(*boxes):
    picture = np.zeros((20, 30), np.uint8)
    for box in boxes:
        picture[box] = 255
    return picture


MASKS = {
    "empty": painted(),
    "full": painted(np.s_[:]),
    "box": painted(np.s_[4:12, 6:20]),
    "one pixel": painted(np.s_[7, 9]),
    "first pixel": painted(np.s_[0, 0]),
    "opposite corners": painted(np.s_[0, -1], np.s_[-1, 0]),
    "lattice of ties": painted(np.s_[::4, ::2]),
    "ranks around the cut": np.uint8([0, 64, 128, 129, 191]).repeat(120).reshape(20, 30),
}
MAPS = MASKS | {
    "every gray": np.resize(np.arange(256, dtype=np.uint8), (20, 30)),
    "inverse of box": 255 - MASKS["box"],
    "noise": np.random.default_rng(0).integers(0, 256, (20, 30), np.uint8),
}


@pytest.mark.parametrize("mask", MASKS)
@pytest.mark.parametrize("saliency", MAPS)
def test_edge_case(saliency, mask):
    assert_agreement([(MAPS[saliency], MASKS[mask])], rescale=True)


def test_constant_gray_map():
    assert_agreement([(np.full((20, 30), 77, np.uint8), MASKS["box"])], rescale=True)


def test_tiny_object_in_a_large_picture():
    mask = np.zeros((600, 600), np.uint8)
    mask[400, 400] = 255
    assert_agreement([(mask, mask)], rescale=True)


@pytest.mark.parametrize("seed", range(60))
def test_otsu(seed):
    saliency, mask = generated_pair(seed)
    selected = saliency > threshold_otsu(saliency)
    hits = np.count_nonzero(mask[selected])
    scores = score_map(saliency, mask, rescale=False)
    assert scores.otsu_precision == pytest.approx(hits / np.count_nonzero(selected))
    assert scores.otsu_recall == pytest.approx(hits / np.count_nonzero(mask))
