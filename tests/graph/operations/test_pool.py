import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import saltree
from saltree.errors import ImageError
from tests import reference
from tests.pictures import pyramids, trees


@given(trees())
def test_pooling_reduces_each_regions_pixels(h):
    values = np.random.default_rng(0).normal(1e6, 1, (*h.image_shape, 2))
    inside = [values[mask] for _, mask in sorted(reference.masks(h).items())]
    for how, reduce in {"mean": np.mean, "variance": np.var, "max": np.max, "min": np.min}.items():
        expected = [reduce(pixels, axis=0) for pixels in inside]
        np.testing.assert_allclose(saltree.pool(h, values, how), expected, rtol=0, atol=1e-6)
    edges = 1e6 + np.array([-9, -0.5, 0, 9])
    expected = [np.histogram(pixels[:, 0], edges)[0] / len(pixels) for pixels in inside]
    np.testing.assert_allclose(saltree.pool(h, values[..., 0], "histogram", bins=edges), expected)


def test_pooling_at_the_working_size_gives_the_stored_color(scene):
    h = saltree.bpt(scene, 10, working_size=30)
    saltree.pool(h, h.picture.lab, name="pooled")
    assert all(data["pooled"] == pytest.approx(data["lab"]) for data in h.nodes.values())


@pytest.mark.parametrize(
    ("values", "cause"), [(np.ones((4, 4)), "shape"), (np.full((48, 64), np.nan), "finite")]
)
def test_bad_values_are_not_pooled(tree, values, cause):
    with pytest.raises(ImageError, match=cause):
        saltree.pool(tree, values)


def test_a_map_of_another_size_is_pooled_from_its_file(tree, tmp_path):
    ramp = np.tile((np.arange(16) + 0.5) / 16, (4, 1))
    saltree.write_png(tmp_path / "ramp.png", ramp)
    expected = [(tree.nodes[node]["centroid"][1] + 0.5) / 64 for node in sorted(tree)]
    pooled = saltree.pool(tree, tmp_path / "ramp.png", resize=True)
    np.testing.assert_allclose(pooled, expected, atol=0.01)
    contents = (tmp_path / "ramp.png").read_bytes()
    np.testing.assert_array_equal(saltree.pool(tree, contents, resize=True), pooled)


@given(trees() | pyramids(), st.integers(1, 5), st.integers(1, 5))
def test_a_coarse_grid_is_pooled_as_if_it_were_enlarged(h, height, width):
    coarse, grid = np.random.default_rng(0).random((height, width, 2)), h.picture.grid
    zoom = (*np.divide(grid.working_shape, (height, width)), 1)
    enlarged = ndimage.zoom(coarse, zoom, order=1, mode="nearest", grid_mode=True)
    expected = [enlarged[grid.sample(h.mask(node))].mean(axis=0) for node in sorted(h)]
    np.testing.assert_allclose(saltree.Regions(h).pool_coarse(coarse), expected, atol=1e-6)


@pytest.mark.parametrize("build", [saltree.bpt, saltree.pyramid])
@pytest.mark.parametrize("n_labels", [0, 3, 700])
def test_the_majority_is_the_most_frequent_label(build, n_labels):
    h = build(saltree.demo_photo()[::8, ::8], working_size=40)
    labels = np.random.default_rng(0).integers(-1, n_labels, h.image_shape) * 3
    labels = np.ma.masked_where((labels < 0) | (np.arange(h.image_shape[1]) < 20), labels)
    within = [labels[h.mask(node)].compressed() for node in sorted(h)]
    expected = [np.bincount(each).argmax() if each.size else -1 for each in within]
    assert saltree.pool(h, labels, "majority", name="true_label").tolist() == expected
    arrays = saltree.io.to_arrays(h)
    assert arrays["y"].tolist() == expected
    assert arrays["y_weight"].tolist() == [each >= 0 for each in expected]
