import pickle

import imagecodecs
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from skimage.color import rgb2lab

import saltree
from saltree.errors import ImageError, OptionError
from saltree.image import Grid, LayerSource
from saltree.image.grid import known_means
from tests.pictures import noise

RGB = noise((6, 9))
MILLIMETERS = np.arange(54, dtype=np.uint16).reshape(6, 9) * 1000


def read(layer, name="x", image=RGB):
    return saltree.with_layers(image, {name: layer}).layers[name]


@pytest.mark.parametrize(
    ("suffix", "values"),
    [
        ("png", MILLIMETERS),
        ("pgm", MILLIMETERS),
        ("png", RGB),
        ("pfm", np.float32(MILLIMETERS / -7)),
        ("tif", MILLIMETERS / -7),
        ("tif", MILLIMETERS.astype(np.int32) - 99_000),
        ("npy", MILLIMETERS.astype(np.int64)),
    ],
)
def test_files_keep_their_units(tmp_path, suffix, values):
    path = tmp_path / f"a.{suffix}"
    writers = {"tif": tifffile.imwrite, "npy": np.save}
    writers.get(suffix, lambda path, values: Image.fromarray(values).save(path))(path, values)
    assert np.array_equal(read(path), values)


def test_what_counts_as_unknown():
    def unknown(*layer):
        return np.flatnonzero(np.isnan(read(*layer))).tolist()

    assert unknown(MILLIMETERS, "depth") == [0]
    assert unknown(MILLIMETERS, "infrared") == []
    assert unknown(np.uint8(MILLIMETERS // 1000), "depth") == []
    assert unknown(LayerSource(MILLIMETERS, unknown=np.nan), "depth") == []
    assert unknown(LayerSource(MILLIMETERS, unknown=2000), "depth") == [2]
    assert unknown(np.ma.masked_equal(MILLIMETERS, 3000)) == [3]
    assert unknown(Image.fromarray(np.uint8(np.dstack([RGB[..., 0], MILLIMETERS > 0])))) == [0]


def test_depth_in_gray_colors_is_one_channel_and_in_a_color_map_is_refused():
    assert np.array_equal(read(Image.fromarray(RGB[..., [0, 0, 0]]), "depth"), RGB[..., 0])
    with pytest.raises(ImageError, match=r"layer 'depth': .*color map"):
        read(Image.fromarray(RGB), "depth")


def test_a_layer_matches_the_upright_photo(tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(np.rot90(RGB)).save(tmp_path / "a.png", exif=exif)
    Image.fromarray(np.rot90(MILLIMETERS)).save(tmp_path / "d.png", exif=exif)
    assert np.array_equal(read(tmp_path / "d.png", image=tmp_path / "a.png"), MILLIMETERS)
    with pytest.raises(ImageError, match="on its side"):
        read(np.rot90(MILLIMETERS), image=tmp_path / "a.png")


def test_a_layer_of_another_size_covers_the_picture():
    small = np.array([[1, 2, np.inf], [4, 5, 6]])
    expected = np.kron(np.where(np.isinf(small), np.nan, small), np.ones((3, 3)))
    for layer in (small, np.kron(small, np.ones((7, 7)))):
        kept = saltree.bpt(RGB, layers={"x": layer}).picture.layers["x"]
        np.testing.assert_array_equal(kept[1::3, 1::3], expected[1::3, 1::3])


@pytest.mark.parametrize(
    ("layer", "cause"),
    [
        (np.zeros((9, 9)), "9 x 9 pixels and the picture 9 x 6"),
        (np.zeros((1, 6, 9)), "channels seem to come first"),
        (np.zeros(9), "H x W"),
        (np.zeros((6, 9), complex), "real numbers"),
        (None, "real numbers"),
        ("missing.png", "missing.png: No such file"),
    ],
)
def test_bad_layers_are_refused_by_name(layer, cause):
    with pytest.raises(ImageError, match=f"layer 'x': .*{cause}"):
        read(layer)


@pytest.mark.parametrize("layers", [MILLIMETERS, [MILLIMETERS], {1: MILLIMETERS}, 3])
def test_layers_need_names(layers):
    with pytest.raises(OptionError, match="dict by name"):
        saltree.bpt(RGB, layers=layers)


@given(st.integers(1, 30), st.integers(1, 30), st.integers(1, 12), st.integers(0, 99))
def test_cells_are_the_means_of_their_known_pixels(height, width, size, seed):
    rng, grid = np.random.default_rng(seed), Grid.fit((height, width), size)
    values = np.where(rng.random((height, width, 2)) < 0.4, np.nan, rng.random((height, width, 2)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("saltree.image.grid._VALUES_PER_BAND", 150)
        means = known_means(values, grid.working_shape)
    rows, columns = grid.edges
    for r, c, k in np.ndindex(means.shape):
        cell = values[rows[r] : rows[r + 1], columns[c] : columns[c + 1], k]
        known = cell[~np.isnan(cell)]
        assert means[r, c, k] == pytest.approx(known.mean() if known.size else np.nan, nan_ok=True)


def test_a_picture_with_layers_is_an_array():
    image = saltree.with_layers(RGB, {"x": MILLIMETERS})
    assert (image.max(), type(image.max()), type(image / 2)) == (RGB.max(), np.uint8, np.ndarray)
    assert type(image[..., 0]) is np.ndarray
    for same in (image.copy(), pickle.loads(pickle.dumps(image)), saltree.with_layers(image)):
        assert np.array_equal(same, RGB)
        assert np.array_equal(same.layers["x"], MILLIMETERS)


def test_a_crop_takes_the_same_part_of_a_smaller_layer():
    image = saltree.with_layers(RGB, {"x": MILLIMETERS[::3, ::3]})
    assert image[3:6, 3:9].layers["x"].tolist() == [[30000, 33000]]


@pytest.mark.parametrize("scale", [1, 2])
@pytest.mark.parametrize("key", [np.s_[::-1], np.s_[:, ::-1, :], np.s_[4:1:-1, 2:]])
def test_a_crop_or_flip_has_the_same_part_of_each_layer(key, scale):
    rgb = np.arange(6 * 8 * 3, dtype=np.uint8).reshape(6, 8, 3)
    red = rgb[..., 0].repeat(scale, 0).repeat(scale, 1)
    part = saltree.with_layers(rgb, {"red": red})[key]
    np.testing.assert_array_equal(part.layers["red"][::scale, ::scale], rgb[key][..., 0])


def test_the_no_data_value_of_a_geotiff_is_unknown(tmp_path):
    no_data = (42113, "s", 0, "-9999", True)
    tifffile.imwrite(tmp_path / "a.tif", np.float32([[5, -9999]]), extratags=[no_data])
    image = saltree.with_layers(np.zeros((1, 2, 3)), {"height": tmp_path / "a.tif"})
    np.testing.assert_array_equal(image.layers["height"], [[5, np.nan]])


@pytest.mark.parametrize(("compression", "predictor"), [("zlib", 3), ("zstd", 1), ("lzw", 3)])
def test_a_float_tiff_of_any_compression(tmp_path, compression, predictor):
    values = np.float32(MILLIMETERS / -7)
    tifffile.imwrite(tmp_path / "a.tif", values, compression=compression, predictor=predictor)
    assert np.array_equal(read(tmp_path / "a.tif"), values)


def test_a_color_png_keeps_its_sixteen_bits():
    values = RGB * np.uint16(200)
    assert np.array_equal(read(imagecodecs.png_encode(values)), values)


def test_code_for_arrays_takes_a_picture_with_layers():
    image = saltree.with_layers(RGB, {"x": MILLIMETERS})
    assert (image.shape, image.ndim, image.dtype, len(image)) == ((6, 9, 3), 3, np.uint8, 6)
    for function in (rgb2lab, Image.fromarray, np.flipud, lambda a: 255 - a.transpose(2, 0, 1)):
        np.testing.assert_array_equal(function(image), function(RGB))
    drawn = image.copy()
    drawn[:3] = 0
    assert not drawn[:3].any()
    assert np.array_equal(image, RGB)
    assert "x" in drawn.layers
