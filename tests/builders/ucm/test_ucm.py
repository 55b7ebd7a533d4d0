import higra as hg
import numpy as np
import pytest
from PIL import Image
from threadpoolctl import threadpool_limits

import saltree
from saltree.errors import ImageError, OptionError
from saltree.metrics import score_segmentation
from tests import pictures


def altitudes(h):
    return np.array([h.nodes[node]["altitude"] for node in sorted(h)])


def covering(h, truth):
    return score_segmentation(h.cut(len(np.unique(truth))).graph["labels"], truth).covering


def two_walls(shape=(20, 30)):
    contours = np.zeros(shape)
    contours[:, shape[1] // 3], contours[:, 2 * shape[1] // 3] = 0.25, 0.75
    return contours


def test_the_last_merge_is_the_disc_with_its_ground():
    image, disc = pictures.scene()
    assert covering(saltree.ucm(image), disc) > 0.95


@pytest.mark.parametrize("cue", ["brightness", "color", "texture"])
def test_one_cue_is_enough_for_an_edge(cue):
    y, x = np.mgrid[:96, :128]
    left = x < 52
    image = {
        "brightness": np.where(left, 90, 150),
        "color": np.where(left[..., None], (176, 110, 110), (80, 139, 110)),  # equally light
        "texture": 70 + 100 * np.where(left, y // 2 % 2, x // 2 % 2),  # the same histogram
    }[cue]
    noisy = image + np.random.default_rng(0).normal(0, 3, image.shape)
    assert covering(saltree.ucm(noisy.astype(np.uint8)), left) > 0.93


def test_an_edge_between_flat_halves_is_strong_and_exact():
    left = np.mgrid[:120, :160][1] < 70
    h = saltree.ucm(left)
    assert covering(h, left) == 1
    assert altitudes(h)[-1] > 0.4


def test_a_photo_gives_an_ultrametric_tree(photo):
    h = saltree.ucm(photo, 40)
    h.validate()
    heights = altitudes(h)
    assert len(h.leaves) == 40
    assert heights[0] == 0 < heights[-1] <= 1
    assert (np.diff(heights) >= 0).all()


def test_thread_counts_do_not_matter(photo):
    with threadpool_limits(1):
        alone = saltree.gpb(photo)
    np.testing.assert_allclose(saltree.gpb(photo), alone, atol=1e-5)


@pytest.mark.parametrize("orientation", range(8))
def test_channels_turn_counterclockwise(orientation):
    y, x = np.mgrid[-32:33, -32:33]
    angle = orientation * np.pi / 8
    image = np.clip(0.5 - y * np.cos(angle) - x * np.sin(angle), 0.2, 0.8)
    contours = saltree.gpb(image, oriented=True)
    assert contours[32, 32].argmax() == orientation
    assert np.array_equal(contours.max(axis=2), saltree.gpb(image))


@pytest.mark.parametrize("working_size", [None, 30])
def test_gpb_as_a_contour_map_gives_the_same_tree(scene, working_size):
    contours = saltree.gpb(scene, oriented=True, working_size=working_size)
    assert (contours.shape, contours.dtype) == ((*scene.shape[:2], 8), np.float32)
    own = saltree.ucm(scene, working_size=working_size)
    given = saltree.ucm(scene, contours=contours, working_size=working_size)
    assert np.array_equal(own.labels, given.labels)
    assert np.array_equal(altitudes(own), altitudes(given))


def test_merging_agrees_with_average_linkage_in_higra():
    contours = np.random.default_rng(0).random((20, 24), np.float32)
    h = saltree.ucm(pictures.noise(contours.shape), None, contours=contours)
    pixels = hg.get_4_adjacency_graph(contours.shape)
    strength = hg.weight_graph(pixels, contours.astype(float), hg.WeightFunction.max)
    regions = hg.make_region_adjacency_graph_from_labelisation(pixels, h.labels)
    means = hg.rag_accumulate_on_edges(regions, hg.Accumulators.mean, strength)
    lengths = hg.rag_accumulate_on_edges(regions, hg.Accumulators.sum, np.ones_like(strength))
    _, expected = hg.binary_partition_tree_average_linkage(regions, means, lengths)
    np.testing.assert_allclose(altitudes(h), expected)


@pytest.mark.parametrize("working_size", [None, 12])
def test_thin_walls_keep_their_strength(working_size):
    h = saltree.ucm(pictures.noise((20, 30)), contours=two_walls(), working_size=working_size)
    assert altitudes(h).tolist() == [0, 0, 0, 0.25, 0.75]


def test_contours_from_a_file(tmp_path):
    Image.fromarray(np.uint8(two_walls() * 204)).save(tmp_path / "edges.png")
    h = saltree.ucm(pictures.noise((20, 30)), contours=tmp_path / "edges.png")
    assert altitudes(h)[3:] == pytest.approx([0.2, 0.6])


def test_an_arc_ignores_contours_that_cross_it():
    contours = np.dstack([two_walls(), two_walls() / 2])  # horizontal, vertical
    h = saltree.ucm(pictures.noise((20, 30)), contours=contours)
    assert altitudes(h)[3:].tolist() == [0.125, 0.375]


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (40, 1), (2, 2), (3, 5), (1, 3000), (33, 47)])
def test_small_gray_and_flat_pictures(shape):
    for image in (pictures.noise(shape), pictures.noise(shape, levels=2)[..., 0]):
        saltree.ucm(image).validate()
        contours = saltree.gpb(image)
        assert contours.shape == shape
        assert 0 <= contours.min() <= contours.max() <= 1
    flat = np.full((*shape, 3), (200, 30, 90), np.uint8)
    assert not saltree.gpb(flat).any()
    assert len(saltree.ucm(flat)) == 1


@pytest.mark.parametrize("model", ["soh", "hp"])
def test_models_take_it(model):
    image, disc = pictures.scene()
    saliency = saltree.saliency(image, model=model, hierarchy="ucm")
    assert saliency[disc].mean() > saliency[~disc].mean() + 0.3


@pytest.mark.parametrize(
    ("contours", "message"),
    [
        (np.zeros((30, 20)), "contours have shape"),
        (np.zeros((8, 20, 30)), "contours have shape"),
        (np.zeros((20, 30, 0)), "contours: .*empty"),
        (np.full((20, 30), np.nan), "contours: .*NaN"),
        (np.full((20, 30, 2), 7.0), "contours: .*0-1"),
        ("missing.png", "contours: missing.png"),
    ],
)
def test_bad_contours(contours, message):
    with pytest.raises(ImageError, match=message):
        saltree.ucm(pictures.noise((20, 30)), contours=contours)


@pytest.mark.parametrize("options", [{"n_regions": 0}, {"adjacency": "x"}, {"working_size": 0}])
def test_bad_options(scene, options):
    with pytest.raises(OptionError):
        saltree.ucm(scene, **options)
