from functools import partial

import numpy as np
import pytest
import tifffile
from PIL import Image
from skimage.color import rgb2lab

import saltree
from saltree.errors import ImageError
from saltree.image import Grid, picture, read_gray, read_image, rgb_to_lab
from tests.pictures import noise, scene

RGB = noise((6, 9))
GRAY = RGB[..., 0]
GRAY_AS_RGB = np.dstack([GRAY] * 3)


def test_lab_agrees_with_scikit_image():
    colors = noise((200, 200))
    np.testing.assert_allclose(np.moveaxis(rgb_to_lab(colors), 0, -1), rgb2lab(colors), atol=1e-3)


@pytest.mark.parametrize(
    ("array", "expected"),
    [
        (RGB / 255, RGB),
        (RGB.astype(np.uint16) * 257, RGB),
        (np.asfortranarray(RGB), RGB),
        (GRAY, GRAY_AS_RGB),
        (GRAY[..., None], GRAY_AS_RGB),
        (GRAY > 99, (GRAY_AS_RGB > 99) * 255),
    ],
)
def test_arrays_of_every_kind_are_read_and_left_alone(array, expected):
    before = array.copy()
    np.testing.assert_array_equal(read_image(array), expected)
    np.testing.assert_array_equal(array, before)


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (RGB.astype(float), "divide by 255"),
        (np.full((3, 3), np.nan), "NaN"),
        (np.moveaxis(RGB, -1, 0), "channels seem to come first"),
        (np.zeros((0, 4)), "empty"),
        (np.zeros(4), "H x W"),
        (RGB.astype(np.int64), "no known range"),
        (None, "expected a path"),
    ],
)
def test_bad_arrays_are_refused_with_the_cause(array, cause):
    with pytest.raises(ImageError, match=cause):
        read_image(array)


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_sixteen_bit_gray_is_scaled(tmp_path, suffix):
    Image.fromarray(GRAY.astype(np.uint16) * 257).save(tmp_path / f"a.{suffix}")
    np.testing.assert_array_equal(read_image(tmp_path / f"a.{suffix}"), GRAY_AS_RGB)


def test_exif_orientation_is_applied(tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(np.rot90(RGB)).save(tmp_path / "a.png", exif=exif)
    np.testing.assert_array_equal(read_image(tmp_path / "a.png"), RGB)
    with Image.open(tmp_path / "a.png") as opened:
        np.testing.assert_array_equal(read_image(opened), RGB)


@pytest.mark.parametrize(("kept", "cause"), [(0, "not an image"), (900, "cannot decode")])
def test_broken_files_are_named(tmp_path, kept, cause):
    path = tmp_path / "broken.jpg"
    Image.fromarray(noise((64, 64))).save(path)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(ImageError, match=f"broken.jpg: {cause}"):
        read_image(path)


def test_shrinking_averages_each_cell():
    rgb = noise((30, 42))
    expected = rgb.reshape(10, 3, 14, 3, 3).mean(axis=(1, 3))
    np.testing.assert_allclose(Grid((30, 42), (10, 14)).shrink(rgb), expected, atol=0.5)


@pytest.mark.parametrize("shape", [(1, 10**6), (3000, 4000), (10**6, 2)])
def test_working_size_bounds_the_pixels(shape):
    assert 50_000 < np.prod(Grid.fit(shape, 400).working_shape) <= 400**2


def test_a_float_tiff_in_which_white_is_zero(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", np.float32(1 - GRAY / 255), photometric="miniswhite")
    np.testing.assert_allclose(read_gray(tmp_path / "a.tif"), GRAY / 255, atol=1e-6)


def test_a_map_is_read_from_a_npy_file(tmp_path):
    np.save(tmp_path / "a.npy", GRAY / 255)
    np.testing.assert_array_equal(read_gray(tmp_path / "a.npy"), GRAY / 255)


@pytest.mark.parametrize("model", ["compact", "soh"])
def test_one_map_decodes_and_estimates_once(monkeypatch, tmp_path, model):
    calls = []

    def counted(function, source, **options):
        if np.shape(source)[:2] in ((), (450, 500)):  # and not the working pixels
            calls.append(function.__name__)
        return function(source, **options)

    for name in ("decode", "backdrop_for", "used_range"):
        monkeypatch.setattr(picture, name, partial(counted, getattr(picture, name)))
    Image.fromarray(scene((450, 500))[0] // 2).save(tmp_path / "a.png")
    saltree.saliency(tmp_path / "a.png", model, auto_exposure=True)
    assert sorted(calls) == ["backdrop_for", "decode", "used_range"]


def test_a_users_function_gets_a_plain_array_unless_that_would_lose_something():
    given = []
    model = saltree.models.soh.replace(builder=lambda a: given.append(a) or saltree.bpt(a))
    for source in (RGB, RGB / 255, np.dstack([RGB, GRAY * 0 + 128]), RGB * np.uint16(16)):
        saltree.saliency(source, model)
    assert list(map(type, given)) == [np.ndarray, np.ndarray, np.ndarray, picture.Picture]


def test_tensors_that_require_gradients_are_read(tmp_path):
    torch = pytest.importorskip("torch")
    rgb, disc = scene()
    arrays = np.float32(rgb / 255), np.float32(disc * 0.9)
    tensors = [torch.tensor(each, requires_grad=True) for each in arrays]
    for function in (saltree.cutout, saltree.matte, saltree.crop):
        np.testing.assert_array_equal(function(*tensors), function(*arrays))
    saltree.write_png(tmp_path / "a.png", tensors[0])
    np.testing.assert_array_equal(read_image(tmp_path / "a.png"), rgb)
    layers = saltree.with_layers(rgb, {"map": tensors[1]}).layers
    np.testing.assert_array_equal(layers["map"], arrays[1])
