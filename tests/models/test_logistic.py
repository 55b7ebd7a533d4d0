import numpy as np
import pytest

import saltree
from saltree.metrics import binarize
from saltree.models import get_model
from saltree.models.kong import features
from tests import pictures, reference


def test_the_map_is_the_reinforced_mean_of_the_layers(photo):
    result, h = saltree.saliency(photo, "logistic", working_size=None, return_graph=True)
    fitted = get_model("logistic").cue.classifier
    odds = saltree.score(h, features(), "features") @ fitted.weights + fitted.bias
    layers = [h.cut(level=level).graph["labels"] for level in range(h.nodes[h.root]["level"])]
    fused = np.mean([1 / (1 + np.exp(-odds))[labels] for labels in layers], axis=0)
    fused = reference.stretched(fused)
    places = (np.moveaxis(np.indices(fused.shape), 0, -1) + 0.5) / fused.shape
    center = np.average(places.reshape(-1, 2), axis=0, weights=fused.ravel())
    expected = reference.stretched(fused * np.exp(-np.square(places - center).sum(axis=2) / 0.4))
    # The model reinforces whole regions, and the paper single pixels.
    assert np.abs(result - expected).mean() < 0.02


@pytest.mark.parametrize("hierarchy", [None, "bpt", "ucm"])
def test_the_object_is_found_on_any_hierarchy(hierarchy):
    picture, disc = pictures.scene((500, 640))
    result = saltree.saliency(picture, "logistic", hierarchy)
    assert (result.dtype, result.min()) == (np.float32, pytest.approx(0, abs=1e-6))
    assert np.mean(binarize(result) != disc) < 0.02


@pytest.mark.parametrize("hierarchy", [None, "bpt"])
@pytest.mark.parametrize("shape", [(1, 1), (1, 50), (3, 3), (60, 80)])
def test_degenerate_pictures(hierarchy, shape):
    assert not saltree.saliency(np.full((*shape, 3), 0.3), "logistic", hierarchy).any()
    assert np.isfinite(saltree.saliency(pictures.noise(shape), "logistic", hierarchy)).all()
