import io
import pickle
import tracemalloc

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image
from skimage.exposure import rescale_intensity

import saltree
from saltree.image.working import WorkingPicture
from tests import pictures
from tests.image.decode.test_files import png

PHOTO = saltree.demo_photo()[::3, ::3]
DEEP = np.rint(PHOTO * (1023 / 255)).astype(np.uint16)


def assert_near(found, expected, levels=1):
    assert np.abs(found.astype(int) - expected).max() <= levels


def test_the_stretch_is_linear_and_the_same_for_all_channels():
    picture = np.full((60, 60, 3), (50, 60, 70), np.uint8)
    picture[10:50, 10:30], picture[10:50, 30:50] = (40, 45, 90), (100, 80, 55)
    assert_near(pictures.exposed(picture), rescale_intensity(picture))


def test_a_photo_of_the_full_range_stays_as_it_is():
    assert_near(pictures.exposed(saltree.demo_photo()), saltree.demo_photo(), 0)


@pytest.mark.parametrize(
    ("changed", "levels"),
    [
        (np.rint(PHOTO / 4).astype(np.uint8), 4),
        (np.rint(160 + 0.3 * PHOTO).astype(np.uint8), 4),
        (DEEP, 1),
        (DEEP.astype(">u2") * 4, 1),
        (PHOTO / 25500, 1),
        (np.dstack([DEEP, np.full(DEEP.shape[:2], 65535, np.uint16)]), 1),
        (np.dstack([DEEP, np.full(DEEP.shape[:2], 1023, np.uint16)]), 2),
    ],
)
def test_exposure_and_depth_are_undone(changed, levels):
    assert_near(pictures.exposed(changed), pictures.exposed(PHOTO), levels)


def deep_png(samples):
    height, width, count = samples.shape
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in samples)
    return png(width, height, 16, {1: 0, 2: 4, 3: 2, 4: 6}[count], rows)


@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_all_bits_of_a_png_count(count):
    colors = DEEP[..., : 3 if count > 2 else 1]
    alpha = np.full((*DEEP.shape[:2], 1 - count % 2), 65535, np.uint16)
    contents = deep_png(np.dstack([colors, alpha]))
    assert_near(pictures.exposed(contents), pictures.exposed(colors), 0)
    assert saltree.read_image(contents).max() <= 4


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"byteorder": ">"},
        {"rowsperstrip": 7},
        {"compression": "zlib", "predictor": True},
        {"compression": "zlib", "byteorder": ">", "tile": (32, 32)},
        {"compression": "zlib", "planarconfig": "separate"},
        {"extratags": [(274, "H", 1, 3)]},
    ],
)
def test_all_bits_of_a_tiff_count(layout):
    samples = DEEP[::-1, ::-1] if "extratags" in layout else DEEP
    samples = np.moveaxis(samples, 2, 0) if "planarconfig" in layout else samples
    tifffile.imwrite(stream := io.BytesIO(), samples, photometric="rgb", **layout)
    assert_near(pictures.exposed(stream), pictures.exposed(DEEP), 0)


@pytest.mark.parametrize("hot", [255, 65535])
def test_hot_pixels_do_not_count(hot):
    dark = PHOTO // 4 if hot == 255 else DEEP
    is_hot = np.random.default_rng(0).random(dark.shape[:2]) < 0.002
    spotted = np.where(is_hot[..., None], dark.dtype.type(hot), dark)
    assert_near(pictures.exposed(spotted)[~is_hot], pictures.exposed(dark)[~is_hot])


@pytest.mark.parametrize(("ground", "thing"), [(0, 60), (60, 10), (220, 150)])
def test_a_small_object_on_a_plain_ground_keeps_its_shades(ground, thing):
    picture = np.full((300, 400), ground, np.uint8)
    picture[100:110, 200:207], picture[100:110, 207:214] = thing, (ground + thing) // 2
    found = pictures.exposed(picture)[105, [0, 210, 203], 0]
    assert_near(np.sort(found), [0, 128, 255], 2)


def test_a_faint_object_on_a_bright_ground_is_stretched():
    picture = np.full((60, 60), 240, np.uint8)
    picture[20:40, 20:40] = 220
    assert np.ptp(pictures.exposed(picture)) == 255


@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(16), 1 / 255])
@pytest.mark.parametrize("name", pictures.FLAT)
def test_a_nearly_flat_picture_is_not_stretched(name, scale):
    picture = pictures.flat(name) * scale
    assert_near(pictures.exposed(picture), saltree.read_image(picture), 0)


@pytest.mark.parametrize("given_as", [np.asarray, Image.fromarray])
def test_only_visible_pixels_count_and_stay_apart_from_the_white_behind_them(given_as):
    rgba = np.full((60, 60, 4), 255, np.uint8)
    rgba[..., 3] = 0
    rgba[10:50, 10:30], rgba[10:50, 30:50] = (10, 10, 10, 255), (50, 50, 50, 255)
    assert pictures.exposed(given_as(rgba))[30, [0, 20, 40], 0].tolist() == [255, 0, 204]


def test_copies_crops_and_pickles_keep_the_bits_but_a_drawing_counts():
    carried = saltree.with_layers(deep_png(DEEP))
    for same in (carried.copy(), pickle.loads(pickle.dumps(carried))):
        assert_near(pictures.exposed(same), pictures.exposed(DEEP), 0)
    assert_near(pictures.exposed(carried[20:, ::-1]), pictures.exposed(DEEP[20:, ::-1]), 0)
    drawn = carried.copy()
    drawn[:] = PHOTO
    for same in (drawn, drawn[:, :], pickle.loads(pickle.dumps(drawn))):
        assert_near(pictures.exposed(same), pictures.exposed(PHOTO), 0)


@given(
    st.sampled_from([np.uint8, np.uint16, bool]).flatmap(
        lambda kind: arrays(kind, st.tuples(st.integers(1, 20), st.integers(1, 20)))
    )
)
def test_the_order_of_levels_is_kept(gray):
    levels = pictures.exposed(gray)[..., 0].ravel()[np.argsort(gray, axis=None)]
    assert (np.diff(levels.astype(int)) >= 0).all()


def test_a_large_photo_is_stretched_without_a_copy():
    large = (PHOTO // 4).repeat(16, axis=0).repeat(16, axis=1)
    expected = WorkingPicture.read(pictures.exposed(large), 400)
    tracemalloc.start()
    found = WorkingPicture.read(large, 400, auto_exposure=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < large.nbytes / 3
    np.testing.assert_array_equal(found.rgb, expected.rgb)


FAULTS = {
    "a pixel": np.s_[0, 0],
    "a column": np.s_[:, 0],
    "a row": np.s_[100],
    "a part of a column": np.s_[30:, 8],
    "many columns": np.s_[:, ::40],
    "a frame": np.pad(np.zeros((198, 298), bool), 1, constant_values=True),
}


@pytest.mark.parametrize("value", [65535, 20_000])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_sensors_faults_set_the_range_of_neither_map_nor_cutout(fault, value, photo):
    deep = photo * np.uint16(16)
    is_good = np.ones(photo.shape[:2], bool)
    deep[FAULTS[fault]], is_good[FAULTS[fault]] = value, False
    assert_near(pictures.exposed(deep)[is_good], photo[is_good])
    assert_near(saltree.cutout(deep, is_good)[is_good, :3], photo[is_good])


@pytest.mark.parametrize("fault", [np.s_[:, 30:36], np.s_[10:18, 10:18], np.s_[:40]])
def test_nor_does_a_saturated_or_masked_area(fault, photo):
    is_good = np.ones(photo.shape[:2], bool)
    is_good[fault] = False
    for value, kind in ((65535, np.asarray), (30_000, lambda a: np.ma.masked_equal(a, 30_000))):
        deep = kind(np.where(is_good[..., None], photo * np.uint16(16), np.uint16(value)))
        assert_near(pictures.exposed(deep)[is_good], photo[is_good], 2)
        assert_near(saltree.cutout(deep, is_good)[is_good, :3], photo[is_good])
        assert (np.asarray(deep)[fault] == value).all()


def test_a_white_ground_is_no_fault():
    deep = np.pad(DEEP * 8, ((100, 100), (100, 100), (0, 0)), constant_values=65535)
    assert saltree.image.Picture.read(deep).exposure.white == 65535


def test_a_narrow_range_far_above_black_is_stretched():
    gray = PHOTO[..., 1]
    assert_near(pictures.exposed(gray * np.uint16(2) + 29_000), pictures.exposed(gray))


@pytest.mark.parametrize("white", [1023, 65535])
def test_all_bits_of_a_ppm_count(white):
    contents = b"P6 200 134 %d\n" % white + DEEP.astype(">u2").tobytes()
    assert_near(pictures.exposed(contents), pictures.exposed(DEEP))


def test_a_saturated_column_does_not_change_the_map():
    rgb, mask = pictures.scene((150, 200))
    deep = rgb * np.uint16(16)
    deep[:, 0] = 65535
    assert np.mean((saltree.saliency(deep) > 0.5) != mask) < 0.005


@pytest.mark.parametrize("noise", [0, 10])
def test_thin_lines_are_no_fault_of_the_sensor(noise):
    rows, columns = np.indices((400, 400))
    ring = np.exp(-((np.hypot(rows - 200, columns - 200) - 100) ** 2) / 2)
    ground = np.random.default_rng(0).normal(100, noise, ring.shape)
    picture = saltree.image.Picture.read(np.uint16(ground + 3000 * ring))
    assert picture.exposure.white == pytest.approx(3100, abs=100)
    assert_near(picture.rgba()[..., 0], (ground + 3000 * ring) * 255 / 4095, 2)
