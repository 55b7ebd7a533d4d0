import numpy as np
import pytest

import saltree
from saltree.cues import SOH, Layer, LayerDistance
from saltree.errors import ImageError, OptionError
from tests.layered import depth_scene, iou, six_channels

RGB, DEPTH, MASK = depth_scene()


@pytest.mark.parametrize("build", [saltree.bpt, saltree.pyramid])
@pytest.mark.parametrize(
    ("how", "reference"), [("mean", np.mean), ("variance", np.var), ("min", min), ("max", max)]
)
def test_pooling_agrees_with_numpy_on_the_known_pixels(build, how, reference):
    h = build(RGB, layers={"depth": DEPTH})
    scores = Layer("depth", how, default=-1)(saltree.Regions(h))
    known = [DEPTH[h.mask(node) & (DEPTH > 0)].astype(float) for node in sorted(h)]
    np.testing.assert_allclose(scores, [reference(k) if k.size else -1 for k in known], atol=1e-4)


def test_an_unknown_region_takes_the_value_above_it():
    layers = {"x": np.array([[np.nan, 2, 8]]), "none": np.full((1, 3), np.nan)}
    h = saltree.from_merges(np.zeros((1, 3)), [[0, 1, 2]], [[0, 1], [2, 3]], layers=layers)
    regions = saltree.Regions(h)
    assert Layer("x")(regions).tolist() == pytest.approx([2, 2, 8, 2, 5])
    assert Layer("x", "known")(regions).tolist() == [0, 1, 1, 1 / 2, 2 / 3]
    assert Layer("none")(regions).tolist() == [0] * 5
    np.testing.assert_array_equal(h.region(3).layer_pixels("x"), [np.nan, 2])


def test_a_function_reads_the_channels_of_its_region():
    regions = saltree.Regions(saltree.bpt(six_channels()[0], 9))
    means = saltree.cue(lambda region: region.layer_pixels("channels").mean(axis=0, dtype=float))
    np.testing.assert_allclose(means(regions), Layer("channels")(regions))
    np.testing.assert_allclose(means(regions)[:, 5], Layer("channels", channel=5)(regions))


def test_what_is_missing_is_named_beside_what_exists():
    h = saltree.bpt(six_channels()[0], 5, layers={"depth": DEPTH})
    with pytest.raises(ImageError, match="no layer 'heat'; it has 'channels', 'depth'"):
        saltree.score(h, Layer("heat"))
    with pytest.raises(ImageError, match="channels 0 to 5; got 6"):
        saltree.score(h, Layer("channels", channel=6))


@pytest.mark.parametrize("options", [{"how": "sum"}, {"channel": -1}, {"default": np.nan}])
def test_bad_options_are_refused(options):
    with pytest.raises(OptionError):
        Layer("depth", **options)


def test_a_layer_is_added_to_a_copy_of_a_graph(tmp_path):
    plain = saltree.bpt(RGB, 2, start=MASK)
    saltree.save(plain, tmp_path / "a.saltree")
    for source in (plain, tmp_path / "a.saltree"):
        saliency = saltree.saliency(source, -Layer("depth"), layers={"depth": DEPTH})
        assert np.array_equal(saliency > 0.5, MASK)
    assert not plain.picture.layers


def test_a_model_on_a_layer_is_saved(tmp_path):
    model = saltree.models.soh.replace(distance=LayerDistance("depth"), layer_weights={"depth": 2})
    saltree.save_model(model, tmp_path / "m.json")
    assert saltree.load_model(tmp_path / "m.json") == model
    assert model.cue == SOH(LayerDistance("depth"))
    assert (
        iou(saltree.saliency(RGB, tmp_path / "m.json", layers={"depth": DEPTH}) > 0.5, MASK) > 0.9
    )
