"""Maps and masks mean the same to every function that takes them."""

import numpy as np
import pytest
from matplotlib import pyplot
from PIL import Image
from scipy import ndimage

import saltree
from saltree.errors import ImageError
from saltree.metrics import Mask, binarize, read_mask, score_map
from tests import pictures
from tests.mask_kinds import VOC, gray_edges, objects, outlined, painted, paletted, save

LABELS = objects(0)
OBJECT = LABELS > 0
PHOTO = pictures.scene(LABELS.shape)[0]
MAP = (ndimage.gaussian_filter(OBJECT * 1.0, 2) * 255).round().astype(np.uint8)
USES = {
    "cutout": lambda values: saltree.cutout(PHOTO, values),
    "matte": lambda values: saltree.matte(PHOTO, values),
    "crop": lambda values: saltree.crop(PHOTO, values),
    "binarize": binarize,
    "score_map": lambda values: score_map(values, OBJECT).mae,
}
each_use = pytest.mark.parametrize("use", USES.values(), ids=USES)


@each_use
def test_0_and_one_other_value_are_a_mask(use, tmp_path):
    masks = [OBJECT * top for top in (np.uint8(1), np.uint8(128), np.uint16(255), 2, 1.0, 200.0)]
    masks += [OBJECT / 255, OBJECT[None], OBJECT[None, None] * 1.0]
    masks += [paletted(OBJECT, VOC), VOC[OBJECT * 1], save(OBJECT, tmp_path / "a.png")]
    for mask in masks:
        np.testing.assert_array_equal(read_mask(mask), OBJECT)
        np.testing.assert_array_equal(use(mask), use(OBJECT))


@each_use
def test_a_map_is_the_same_in_any_type(use, tmp_path):
    np.save(tmp_path / "a.npy", MAP.astype(int))
    maps = [MAP.astype(dtype) for dtype in ("uint16", "int32", "float32")]
    maps += [MAP * np.uint16(257), MAP / 255, np.dstack([MAP] * 3), tmp_path / "a.npy"]
    for saliency in maps:
        np.testing.assert_allclose(use(saliency), use(MAP), atol=1e-12)


@each_use
def test_a_tensor_with_gradients_is_read_as_its_values(use):
    torch = pytest.importorskip("torch")
    for values in (MAP / 255, OBJECT * 1.0):
        np.testing.assert_array_equal(use(torch.tensor(values, requires_grad=True)), use(values))
    np.testing.assert_array_equal(read_mask(torch.tensor(OBJECT * 1.0, requires_grad=True)), OBJECT)


@each_use
@pytest.mark.parametrize("colors", ["viridis", "jet", "hot", "inferno", "Blues", "coolwarm"])
def test_a_map_saved_through_a_color_map_is_refused(use, colors, tmp_path):
    pyplot.imsave(tmp_path / "a.png", MAP, cmap=colors)
    Image.open(tmp_path / "a.png").convert("RGB").quantize().save(tmp_path / "palette.png")
    for name in ("a.png", "palette.png"):
        with pytest.raises(ImageError, match=f"{name} is in colors.*without a color map"):
            use(tmp_path / name)


@pytest.mark.parametrize("use", ["cutout", "matte", "crop", "binarize"])
@pytest.mark.parametrize(
    "values",
    [
        LABELS,
        painted(LABELS, 0, 17, 90),
        painted(LABELS, 0, 100, 200),
        outlined(OBJECT * 15),
        gray_edges(LABELS, 128),
        MAP * np.uint16(16),
    ],
)
def test_labels_and_maps_of_an_unknown_range_are_refused_and_never_empty(use, values):
    with pytest.raises(ImageError, match=r"if they are labels.*if they are a map"):
        USES[use](values)
    np.testing.assert_array_equal(USES[use](Mask.read(LABELS)), USES[use](OBJECT))


def test_a_tensor_with_gradients_is_a_stroke():
    stroke = pytest.importorskip("torch").tensor(OBJECT * 1.0, requires_grad=True)
    _, h = saltree.saliency(PHOTO, "soh", return_graph=True)
    np.testing.assert_array_equal(saltree.correct(h, stroke), saltree.correct(h, OBJECT))


def test_a_file_that_is_pooled_is_a_map(tmp_path):
    h = saltree.bpt(PHOTO, 9)
    pooled = saltree.pool(h, save(OBJECT.view(np.uint8), tmp_path / "a.png"))
    np.testing.assert_allclose(pooled, saltree.pool(h, OBJECT))
    pyplot.imsave(tmp_path / "b.png", MAP)
    with pytest.raises(ImageError, match="without a color map"):
        saltree.pool(h, tmp_path / "b.png")


def test_a_constant_white_mask_keeps_everything():
    for white in (True, 1.0, np.uint8(255), np.uint16(65535)):
        assert saltree.cutout(PHOTO, np.full(MAP.shape, white))[..., 3].all()
        assert binarize(np.full(MAP.shape, white)).sum() == 0


@each_use
def test_an_array_of_two_channels_is_refused(use):
    for function in (use, read_mask):
        with pytest.raises(ImageError, match="two objects, two classes, or gray and alpha"):
            function(np.dstack([LABELS == 1, LABELS == 2]))


def test_a_faint_map_has_no_subject():
    for faint in (MAP / 1000, OBJECT * 0.25, pictures.noise(MAP.shape)[..., 0] // 4):
        assert not binarize(faint).any()
        assert not saltree.cutout(PHOTO, faint).any()


@pytest.mark.parametrize("kind", ["cut-out", "gray cut-out", "black", "white"])
def test_the_alpha_of_a_cut_out_is_its_map(kind):
    noise = pictures.noise(LABELS.shape)
    saved = {
        "cut-out": saltree.cutout(noise, MAP, refine=False),
        "gray cut-out": saltree.cutout(noise[..., 0], MAP, refine=False),
        "black": Image.fromarray(np.dstack([0 * MAP, MAP])),
        "white": Image.fromarray(np.dstack([MAP | 255, MAP])),
    }[kind]
    assert score_map(saved, OBJECT).mae == score_map(MAP, OBJECT).mae


@pytest.mark.parametrize("shows", [MAP > 0, np.indices(MAP.shape)[0] > 0])
def test_a_gray_map_with_a_transparent_part_is_refused(shows):
    with pytest.raises(ImageError, match="its alpha or the pixels that show"):
        score_map(Image.fromarray(np.dstack([MAP, shows * np.uint8(255)])), OBJECT)
