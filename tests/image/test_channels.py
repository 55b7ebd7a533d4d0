import io

import numpy as np
import pytest
import tifffile
from PIL import Image

import saltree
from saltree.datasets.find import inputs_and_others
from saltree.errors import ImageError
from saltree.image import read_dpi, read_image
from tests.layered import disc, iou, six_channels
from tests.pictures import noise, scene

SIX = six_channels()[0]
RGB, MASK = SIX[..., :3], disc()
RAMP = np.broadcast_to(np.linspace(0, 255, 128), MASK.shape).astype(np.uint8)


def channels_of(image, **options):
    return saltree.with_layers(image, **options).layers.get("channels")


def png(array):
    Image.fromarray(array).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def test_all_channels_are_kept_beside_a_view_of_the_first_three():
    picture = saltree.bpt(SIX, 5).picture
    assert np.array_equal(picture.rgb, RGB)
    assert np.array_equal(picture.layers["channels"], SIX)


def test_the_view_scales_values_of_an_unknown_range_together():
    values = np.zeros((5, 5, 5))
    values[0, 0], values[0, 1] = [4000, 800, 0, 9e9, 1], [np.nan, np.inf, 1600, 0, 0]
    assert read_image(values)[0, :2].tolist() == [[255, 51, 0], [0, 0, 102]]


@pytest.mark.parametrize("count", [2, 4, 5, 6])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("layout", ["pages", "contig", "separate", "imagej", "one by one"])
def test_tiffs_of_every_layout(tmp_path, layout, dtype, count):
    values, path = SIX[..., :count].astype(dtype), tmp_path / "a.tif"
    planes = np.moveaxis(values, 2, 0)
    if layout == "one by one":
        for plane in planes:
            tifffile.imwrite(path, plane, append=True)
    elif layout == "imagej":
        tifffile.imwrite(path, planes, imagej=True)
    else:
        config = None if layout == "pages" else layout
        stored = values if layout == "contig" else planes
        tifffile.imwrite(path, stored, photometric="minisblack", planarconfig=config)
    if layout in ("pages", "one by one"):
        with pytest.raises(ImageError, match=rf"{count} gray pages could be .* transparency=False"):
            read_image(path)
    else:
        assert np.array_equal(channels_of(path), values)
    assert np.array_equal(channels_of(path, transparency=False), values)
    assert read_dpi(path) is None


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("values", [SIX, SIX[..., :4], SIX[..., :4] * np.uint16(16)])
def test_a_tiff_written_without_options(tmp_path, values):
    tifffile.imwrite(tmp_path / "a.tif", values)
    assert np.array_equal(channels_of(tmp_path / "a.tif"), values)


def test_pages_in_lzw(tmp_path):
    first, *others = map(Image.fromarray, np.moveaxis(SIX, 2, 0))
    first.save(tmp_path / "a.tif", save_all=True, append_images=others, compression="tiff_lzw")
    assert np.array_equal(channels_of(tmp_path / "a.tif", transparency=False), SIX)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_channels_turn_upright_as_pillow_turns_colors(tmp_path, orientation):
    tags = [(274, "H", 1, orientation)]
    tifffile.imwrite(tmp_path / "rgb.tif", RGB, extratags=tags)
    options = {"photometric": "minisblack", "planarconfig": "contig", "extratags": tags}
    tifffile.imwrite(tmp_path / "six.tif", SIX, **options)
    assert np.array_equal(read_image(tmp_path / "six.tif"), read_image(tmp_path / "rgb.tif"))


def test_npy_files_hold_numbers_and_never_pickles(tmp_path):
    np.save(tmp_path / "a.npy", SIX)
    assert np.array_equal(channels_of(tmp_path / "a.npy"), SIX)
    np.save(tmp_path / "b.npy", np.array([[{}]]), allow_pickle=True)
    with pytest.raises(ImageError, match=r"b\.npy: expected an array of real numbers"):
        read_image(tmp_path / "b.npy")
    with pytest.raises(ImageError, match="cannot decode"):
        read_image((tmp_path / "a.npy").read_bytes()[:999])


def test_a_damaged_npy_does_not_stop_the_search_of_its_folder(tmp_path):
    np.save(tmp_path / "a.npy", SIX)
    (tmp_path / "b.npy").write_bytes((tmp_path / "a.npy").read_bytes().replace(b"}", b"(", 1))
    assert inputs_and_others(tmp_path) == ([tmp_path / "a.npy"], [tmp_path / "b.npy"])


def test_many_channels_first_are_refused():
    with pytest.raises(ImageError, match="channels seem to come first"):
        read_image(np.moveaxis(SIX, 2, 0))


@pytest.mark.parametrize(
    "values",
    [
        np.dstack([RGB, SIX[..., 5]]),
        np.dstack([RGB, RAMP]),
        np.dstack([RGB, RAMP * 0]),
        np.dstack([RGB, MASK]),
        np.dstack([RGB / 255, MASK * 3.5]),
        np.dstack([RGB / 255, np.where(MASK, np.nan, 1)]),
        SIX[..., 4:],
    ],
)
def test_a_last_channel_of_data_is_kept(values):
    assert np.array_equal(channels_of(values), values, equal_nan=True)
    assert read_image(values).mean() < 130


@pytest.mark.parametrize(
    "rgba",
    [
        np.dstack([RGB, MASK * np.uint8(255)]),
        np.dstack([RGB, RAMP * 0 + 128]),
        saltree.cutout(RGB, RAMP, refine=False),
        saltree.cutout(RGB, MASK * 0.3, refine=False),
        saltree.cutout(RGB, MASK * 0),
    ],
)
def test_real_transparency_lies_over_white(rgba):
    opacity = rgba[..., 3:] / 255
    for image in (rgba, png(rgba)):
        assert channels_of(image) is None
        assert np.abs(read_image(image) - (rgba[..., :3] * opacity + 255 * (1 - opacity))).max() < 1


def test_a_png_that_fades_out_is_transparent():
    assert (read_image(png(np.dstack([RGB, RAMP])))[:, 0] == 255).all()


def test_a_png_whose_alpha_would_erase_it_needs_an_answer():
    rgba = np.dstack([RGB, SIX[..., 5] // 8])
    with pytest.raises(ImageError, match=r"would erase the picture.*transparency=False"):
        read_image(png(rgba))
    for image in (rgba, png(rgba)):
        assert np.array_equal(channels_of(image, transparency=False), rgba)
        assert read_image(image, transparency=True).min() > 230


def test_a_png_is_written_with_any_alpha_and_never_without_its_channels(tmp_path):
    rgba = np.dstack([RGB, noise(MASK.shape)[..., 0] // 8])
    saltree.write_png(tmp_path / "a.png", rgba)
    assert np.array_equal(Image.open(io.BytesIO((tmp_path / "a.png").read_bytes())), rgba)
    with pytest.raises(ImageError, match="1 to 4 channels"):
        saltree.write_png(tmp_path / "b.png", SIX)


@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(257), 1 / 255])
@pytest.mark.parametrize("holes", [0, 0.05])
def test_a_bright_channel_is_data_and_alpha_may_fall_short_of_the_top(scale, holes):
    rng = np.random.default_rng(0)
    bright = rng.normal(240, 6, MASK.shape).clip(0, 255) * (rng.random(MASK.shape) >= holes)
    data = np.dstack([RGB, bright.astype(np.uint8)]) * scale
    assert np.array_equal(channels_of(data), data)
    matte = MASK * rng.integers(252, 255, MASK.shape, np.uint8)
    assert channels_of(np.dstack([RGB, matte]) * scale) is None


NO_DATA = [(42113, "s", 0, "-9999", True)]


@pytest.mark.parametrize("hole", [np.s_[:5, :5], np.s_[:, :20]], ids=["block", "border"])
@pytest.mark.parametrize(
    ("filler", "scale"),
    [(-9999, np.float32(1 / 255)), (-9999, np.int16(40)), (1e20, 1.0), (np.nan, 1.0)],
)
def test_a_filler_neither_sets_the_range_nor_stands_out(hole, filler, scale):
    rgb, mask = scene((96, 128))
    whole = np.dstack([rgb, rgb[..., :2]]) * scale
    values = whole.copy()
    values[hole] = filler
    np.testing.assert_array_equal(read_image(values)[5:, 20:], read_image(whole)[5:, 20:])
    assert iou(saltree.saliency(values) > 0.5, mask) > 0.95


@pytest.mark.parametrize("count", [1, 3, 5])
def test_the_no_data_value_of_a_tiff_is_unknown(tmp_path, count):
    rgb, mask = scene((96, 128))
    values = np.dstack([rgb, rgb])[..., :count] / np.float32(255)
    values[:5, :5] = -9999
    layout = {"photometric": "rgb" if count == 3 else "minisblack", "extratags": NO_DATA}
    config = "contig" if count > 1 else None
    tifffile.imwrite(tmp_path / "a.tif", values.squeeze(), planarconfig=config, **layout)
    assert iou(saltree.saliency(tmp_path / "a.tif") > 0.5, mask) > 0.95
    if count == 5:
        assert np.array_equal(np.isnan(channels_of(tmp_path / "a.tif")), values == -9999)


def test_of_frames_with_channels_the_first_is_read(tmp_path):
    frames = np.stack([np.moveaxis(SIX, 2, 0), np.zeros((6, *MASK.shape), np.uint8)])
    tifffile.imwrite(tmp_path / "a.tif", frames, imagej=True, metadata={"axes": "TCYX"})
    picture = saltree.with_layers(tmp_path / "a.tif")
    assert picture.n_frames == 2
    assert np.array_equal(picture.layers["channels"], SIX)
