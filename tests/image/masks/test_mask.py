"""What each kind of mask means, alone and in its folder."""

import re

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import ExifTags, Image
from scipy import ndimage

import saltree
from saltree._internal.arrays import grown
from saltree.datasets.dataset import mask_reader
from saltree.datasets.find import find_maps
from saltree.errors import DatasetError, ImageError, OptionError
from saltree.metrics import Mask, read_mask
from tests import pictures
from tests.mask_kinds import (
    KINDS,
    VOC,
    gray_edges,
    objects,
    outline,
    outlined,
    painted,
    paletted,
    save,
    white,
)

LABELS = objects(0)
OBJECT = LABELS > 0


def assert_mask(mask, expected, ignored=None):
    np.testing.assert_array_equal(mask.objects, expected)
    np.testing.assert_equal(mask.counted, None if ignored is None else ~ignored)


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_as_a_file_and_in_memory(kind, tmp_path):
    picture = KINDS[kind](LABELS)
    for mask in (picture, save(picture, tmp_path / kind)):
        assert_mask(Mask.read(mask), OBJECT)


@pytest.mark.parametrize("dtype", [*np.typecodes["AllInteger"], "float32"])
def test_labels_of_any_type(dtype):
    assert_mask(Mask.read(LABELS.astype(dtype)), OBJECT)


@pytest.mark.parametrize("count", [200, 300])
def test_many_instances(count):
    labels = np.arange(count + 1).repeat(4)[None].repeat(4, axis=0)
    assert_mask(Mask.read(labels), labels > 0)
    assert_mask(Mask.read(labels * 1000), labels > 0)


def test_255_in_a_palette_of_labels_is_ignored():
    assert_mask(Mask.read(paletted(outlined(LABELS), VOC)), OBJECT, outline(LABELS))


def test_specks_in_a_white_mask_are_no_labels():
    specked = white(LABELS)
    specked[0, ::5], specked[1, ::7] = 1, 2
    assert_mask(Mask.read(specked), OBJECT)


def test_a_palette_mask_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 3
    paletted(LABELS[::-1, ::-1], VOC).save(tmp_path / "a.png", exif=exif)
    assert_mask(Mask.read(tmp_path / "a.png", object_values=2), LABELS == 2)


def with_speck():
    specked = white(LABELS)
    specked[:2, :2] = 1
    return specked


THREE = np.where(np.arange(LABELS.shape[1]) < 30, 3 * OBJECT, LABELS)


@pytest.mark.parametrize(
    "mask",
    [
        painted(LABELS, 0, 255, 21),
        painted(THREE, 0, 255, 21, 85),
        painted(LABELS, 0, 100, 200),
        painted(LABELS, 0, 191, 127),
        painted(LABELS, 0, 12, 140),
        painted(LABELS, 0, 255, 128),
        outlined(LABELS),
        outlined(painted(LABELS, 0, 62, 62)),
        with_speck(),
        painted(LABELS, 16, 235, 235),
    ],
)
def test_several_grays_are_refused_with_an_option_for_each_reading(mask):
    with pytest.raises(ImageError, match="in doubt") as refusal:
        read_mask(mask)
    readings = [
        Mask.read(mask, **dict(re.findall(r'(\w+_values)="?([\d-]+)', reading)))
        for reading in str(refusal.value).split(";")
    ]
    assert_mask(readings[0], mask > mask.min())
    assert_mask(readings[-1], mask > 128)
    if mask.max() == 255:
        ignored = mask == (128 if 128 in mask else 255)
        assert_mask(readings[1], (mask > 0) & ~ignored, ignored)


def test_two_instances_are_refused_also_with_soft_edges(tmp_path):
    two = painted(LABELS, 0, 200, 100)
    tiny_second = painted(LABELS, 0, 85, 0)
    tiny_second[4:7, 80:83] = 255
    for mask in (
        save(two, tmp_path / "a.jpg"),
        save(tiny_second, tmp_path / "b.jpg"),
        ndimage.gaussian_filter(two, 0.7),
    ):
        with pytest.raises(ImageError, match="if all are objects"):
            read_mask(mask)


@pytest.mark.parametrize(
    ("color", "values"), [((255,), "129-255"), ((255, 0, 0), 0xFF0000), ((1, 1, 1), 1)]
)
def test_a_mask_with_a_transparent_margin_is_refused_until_told(color, values):
    alpha = np.full(LABELS.shape, 255, np.uint8)
    alpha[:2] = 0
    mask = Image.fromarray(np.dstack([OBJECT[..., None] * np.uint8(color), alpha]))
    with pytest.raises(ImageError, match="its alpha or the pixels that show"):
        read_mask(mask)
    assert_mask(Mask.read(mask, object_values=values), OBJECT)


def test_a_box_cut_out_of_a_photo_is_the_mask():
    box = np.zeros(LABELS.shape, bool)
    box[10:40, 20:70] = True
    assert_mask(Mask.read(saltree.cutout(pictures.noise(LABELS.shape), box)), box)


def test_the_masked_entries_of_an_array_are_ignored():
    mask = np.ma.masked_equal(outlined(LABELS).astype(int) * -1, -255) * -1
    assert_mask(Mask.read(mask), OBJECT, outline(LABELS))


def test_masked_entries_are_not_taken_for_the_background_of_a_trimap():
    trimap = np.ma.masked_equal(painted(LABELS, 2, 1, 3), 3)
    with pytest.raises(ImageError, match="holds 1, 2, so any value could be the background"):
        read_mask(trimap)
    assert_mask(Mask.read(trimap, object_values=1), LABELS == 1, LABELS == 2)


def test_a_dim_photo_behind_a_white_object_is_background():
    assert_mask(Mask.read(white(LABELS) | pictures.noise(LABELS.shape)[..., 0] // 4), OBJECT)


@pytest.mark.parametrize(
    ("make", "doubt"),
    [
        (lambda: painted(LABELS, 2, 1, 3), "holds 1, 2, 3, so any value could be the background"),
        (lambda: LABELS * 0 + 2, "holds 2, so any"),
        (lambda: np.eye(3, dtype=bool)[LABELS], "not one color on black"),
        (lambda: paletted(white(LABELS), VOC), "if 255 is the object"),
        (lambda: gray_edges(LABELS) * np.uint16(16) // 4, "from 0 to 1020"),
        (lambda: VOC[LABELS], "not one color on black"),
        (lambda: paletted(LABELS > 0, [(255, 255, 255), (255, 0, 0)]), "not one color"),
        (lambda: VOC[outlined(LABELS.clip(0, 1))], "not one color on black"),
        (lambda: paletted(outlined(LABELS), VOC).convert("L"), "if all are objects"),
        (lambda: LABELS.astype(int) - 1, "holds -1, 0, 1"),
        (saltree.demo_photo, "photo"),
        (lambda: Image.fromarray(saltree.demo_photo()).quantize(), "photo"),
        (lambda: saltree.read_gray(saltree.demo_photo()), "photo"),
        (lambda: pictures.noise((40, 40))[..., 0], "photo"),
        (lambda: saltree.saliency(saltree.demo_photo()[::3, ::3], "soh"), "saliency map"),
        (lambda: ndimage.gaussian_filter(OBJECT * 1.0, 8), "saliency map"),
    ],
)
def test_a_doubt_is_named(make, doubt):
    with pytest.raises(ImageError, match=f"{doubt}.*object_values="):
        read_mask(make())


@pytest.mark.parametrize(
    ("mask", "values"),
    [
        (painted(LABELS, 2, 1, 3), {"object_values": 1, "ignore_values": [3]}),
        (painted(LABELS, 0, 255, 128), {"ignore_values": 128}),
        (painted(LABELS, 0, 1, 0.5, dtype=float), {"ignore_values": 128}),
        (painted(LABELS, 0, 4, -1, dtype=int), {"ignore_values": -1}),
        (painted(LABELS, 9, 200, 50), {"object_values": range(129, 256), "ignore_values": 50}),
        (painted(LABELS, 9, 4, -1, dtype=int), {"object_values": "1, 3-5", "ignore_values": "-1"}),
        (VOC[LABELS], {"object_values": "0x800000", "ignore_values": "0x008000"}),
        (paletted(LABELS, VOC), {"ignore_values": 2}),
        (VOC[LABELS], {"object_values": 0x800000, "ignore_values": 0x008000}),
        (VOC[LABELS], {"ignore_values": 0x008000}),
    ],
)
def test_values_settle_a_doubt(mask, values):
    assert_mask(Mask.read(mask, **values), LABELS == 1, LABELS == 2)


@pytest.mark.parametrize(
    ("mask", "values", "cause"),
    [
        (LABELS, {"object_values": ["1"]}, "no label is named"),
        *((LABELS, {"object_values": text}, "rising ranges") for text in ("", "red", "5-3", "0.5")),
        (LABELS, {"ignore_values": 0.5}, "whole number"),
        (LABELS, {"object_values": []}, "empty"),
        (LABELS, {"object_values": [1, 2], "ignore_values": 2}, "2 is in both"),
        (Mask(OBJECT), {"object_values": 1}, "do not apply"),
    ],
)
def test_bad_values_are_refused(mask, values, cause):
    with pytest.raises(OptionError, match=cause):
        Mask.read(mask, **values)


def test_a_mask_value_holds_bools_of_one_shape():
    for arguments in ([LABELS], [OBJECT, OBJECT[1:]]):
        with pytest.raises(ImageError, match="arrays of bool"):
            Mask(*arguments)


def last_of_folder(folder, usual, last):
    for name in "abc":
        save(usual, folder / f"{name}.png")
    return mask_reader(find_maps(folder))(save(last, folder / "last.png"))


@pytest.mark.parametrize(
    ("usual", "last", "expected", "ignored"),
    [
        (outlined(LABELS), white(LABELS), OBJECT & False, OBJECT),
        (painted(LABELS, 0, 255, 191), painted(LABELS, 0, 64, 64), OBJECT & False, None),
        (painted(LABELS, 0, 255, 191), painted(LABELS, 0, 255, 128), LABELS == 1, None),
        (painted(LABELS, 0, 255, 191), painted(LABELS, 0, 255, 21), LABELS == 1, None),
        (painted(LABELS, 0, 255, 191), painted(THREE, 0, 255, 21, 85), THREE == 1, None),
        (painted(LABELS, 0, 255, 191), painted(LABELS, 0, 1, 1), OBJECT, None),
        (paletted(outlined(LABELS), VOC), paletted(white(LABELS), VOC), OBJECT & False, OBJECT),
        (outlined(LABELS), outlined(LABELS), OBJECT, outline(LABELS)),
        (outlined(painted(LABELS, 0, 62, 170)), painted(LABELS, 0, 12, 140), OBJECT, None),
        (outlined(LABELS), LABELS * 0 + 2, OBJECT | True, None),
        (LABELS, LABELS * 0, OBJECT & False, None),
        (white(LABELS), painted(LABELS, 0, 1, 1), OBJECT, None),
    ],
)
def test_a_folder_settles_what_one_file_cannot(usual, last, expected, ignored, tmp_path):
    assert_mask(last_of_folder(tmp_path, usual, last), expected, ignored)


@pytest.mark.parametrize(
    ("usual", "last"),
    [
        (white(LABELS), outlined(LABELS)),
        (white(LABELS), pictures.noise(LABELS.shape)[..., 0] // 64),
        (LABELS, painted(LABELS, 0, 12, 140)),
        (with_speck(), with_speck()),
        (painted(LABELS, 0, 100, 200), painted(LABELS, 0, 100, 200)),
        (painted(LABELS, 0, 255, 21), painted(LABELS, 0, 255, 21)),
        (painted(LABELS, 0, 255, 128), painted(LABELS, 0, 255, 128)),
        (painted(THREE, 0, 1, 255, 150), painted(LABELS, 0, 255, 21)),
    ],
)
def test_a_folder_that_shows_no_convention_settles_nothing(usual, last, tmp_path):
    with pytest.raises(ImageError, match=r"last\.png is in doubt"):
        last_of_folder(tmp_path, usual, last)


def test_one_ranked_mask_does_not_empty_a_dim_one(tmp_path):
    save(painted(LABELS, 0, 170, 255), tmp_path / "ranked.png")
    assert_mask(last_of_folder(tmp_path, white(LABELS), painted(LABELS, 0, 128, 128)), OBJECT)


def test_a_tiff_of_bools_is_refused_until_told(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", OBJECT)
    with pytest.raises(ImageError, match="object_values=0 if the object is 1"):
        read_mask(tmp_path / "a.tif")
    assert_mask(Mask.read(tmp_path / "a.tif", object_values=0), OBJECT)


def test_an_outline_of_one_pixel_is_ignored_in_its_folder(tmp_path):
    ring = ndimage.binary_dilation(OBJECT) & ~OBJECT
    mask = np.where(ring, np.uint8(255), LABELS)
    assert_mask(last_of_folder(tmp_path, mask, mask), OBJECT, ring)


def test_ranks_with_soft_edges_are_read_in_their_folder(tmp_path):
    usual, last = (painted(LABELS, 0, 255, gray) for gray in (191, 85))
    usual, last = (ndimage.gaussian_filter(each, 0.7) for each in (usual, last))
    assert_mask(last_of_folder(tmp_path, usual, last), last > 128)


def test_a_folder_of_black_on_white_is_refused_until_told(tmp_path):
    with pytest.raises(DatasetError, match="black on white"):
        last_of_folder(tmp_path, ~OBJECT, ~OBJECT)
    assert_mask(
        mask_reader(find_maps(tmp_path), object_values=range(129))(tmp_path / "a.png"), OBJECT
    )


def test_object_values_that_no_mask_has_are_refused(tmp_path):
    save(LABELS, tmp_path / "a.png")
    with pytest.raises(DatasetError, match="no mask has any of object_values="):
        mask_reader(find_maps(tmp_path), object_values=3)


@given(arrays(bool, st.tuples(st.integers(1, 9), st.integers(1, 9))), st.integers(1, 3))
def test_grown_is_a_dilation(pixels, reach):
    np.testing.assert_array_equal(
        grown(pixels, reach), ndimage.maximum_filter(pixels, 2 * reach + 1)
    )


@given(
    arrays(bool, st.tuples(st.integers(1, 9), st.integers(1, 9))),
    st.sampled_from([True, 1, 1.0, 255, 255.0, 65535]),
)
def test_any_two_level_mask_is_read_as_it_is(pixels, top):
    assert_mask(Mask.read(pixels * top), pixels)
