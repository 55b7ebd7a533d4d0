import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image
from scipy import ndimage

import saltree
from saltree import LabelImage
from saltree.errors import DatasetError, ImageError, OptionError
from saltree.metrics import Mask

CLASSES = np.kron([[0, 1, 2], [3, 3, 0]], np.ones((8, 8), int))


def file(array, format="PNG", palette=None):
    picture, stream = Image.fromarray(array), io.BytesIO()
    if palette is not None:
        picture.putpalette(palette)
    picture.save(stream, format)
    return stream.getvalue()


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.sampled_from([1, 8, 254, 256, 0xFFFFFF]).flatmap(
        lambda top: arrays(int, array_shapes(min_dims=2, max_dims=2), elements=st.integers(-1, top))
    ),
    st.dictionaries(st.integers(0, 300), st.text(max_size=5), max_size=3),
)
def test_labels_read_back_the_same(values, names):
    read = LabelImage.read(LabelImage(values, names).encode())
    np.testing.assert_array_equal(read, values)
    assert read.names == names


def test_other_programs_see_the_palette_of_pascal_voc(tmp_path):
    LabelImage(np.ma.masked_equal([[0, 1, 15, 9]], 9)).write(tmp_path / "a.png")
    picture = Image.open(tmp_path / "a.png")
    assert (picture.mode, np.asarray(picture).tolist()) == ("P", [[0, 1, 15, 255]])
    colors = [[0, 0, 0], [128, 0, 0], [192, 128, 128], [224, 224, 192]]
    assert np.asarray(picture.convert("RGB"))[0].tolist() == colors


def test_only_its_own_labels_are_replaced(tmp_path):
    for values in ([[1]], [[2]]):
        LabelImage(values).write(tmp_path / "a.png")
    saltree.write_png(tmp_path / "map.png", np.eye(2))
    with pytest.raises(DatasetError, match="overwrite"):
        LabelImage([[1]]).write(tmp_path / "map.png")


@pytest.mark.parametrize(
    ("values", "format"),
    [
        (CLASSES.astype(np.uint8), "PNG"),
        (CLASSES.astype(np.uint8) * 70, "PNG"),
        (CLASSES.astype(np.uint16) * 500, "PNG"),
        (CLASSES.astype(np.int32) * 70000 - 1, "TIFF"),
        (CLASSES.astype(np.float32), "TIFF"),
        (np.eye(9, dtype=np.uint8) * np.arange(9, dtype=np.uint8), "PNG"),  # thin scribbles
    ],
)
def test_gray_values_are_the_labels(values, format):
    np.testing.assert_array_equal(LabelImage.read(file(values, format)), values)


def test_indices_and_colors_are_labels():
    colors = np.array([[128, 64, 128], [255, 0, 0], [0, 0, 0], [0, 1, 2]], np.uint8)
    indices = file(CLASSES.astype(np.uint8), palette=colors.tobytes())
    np.testing.assert_array_equal(LabelImage.read(indices), CLASSES)
    numbers = LabelImage.read(file(colors[CLASSES]), ignore_values="0xff0000")
    np.testing.assert_array_equal(numbers, np.array([0x804080, -1, 0, 0x102])[CLASSES])


def test_a_mask_gives_0_and_1():
    mask = CLASSES == 3
    white = mask * np.uint8(255)
    alpha = np.dstack([0 * white] * 3 + [white])
    soft = ndimage.gaussian_filter(white, 0.5)
    for each in (mask, file(mask), file(white), file(white, "JPEG"), file(soft), file(alpha)):
        np.testing.assert_array_equal(LabelImage.read(each), mask)


def test_white_beside_labels_is_in_doubt():
    values = np.array([0, 1, 2, 255], np.uint8)[CLASSES]
    with pytest.raises(ImageError, match="ignore_values=255"):
        LabelImage.read(file(values))
    np.testing.assert_array_equal(LabelImage.read(file(values), ignore_values=-1), values)
    ignored = LabelImage.read(file(values), ignore_values=255)
    np.testing.assert_array_equal(ignored, np.where(CLASSES == 3, -1, CLASSES))


@pytest.mark.parametrize(
    "source", [[[0.5]], [[-2]], [[np.nan]], [[2**40]], [1, 2], [[None]], saltree.demo_photo()]
)
def test_what_is_no_label_image_is_refused(source):
    with pytest.raises(ImageError, match="labels"):
        LabelImage.read(source)


def test_a_photo_is_refused():
    with pytest.raises(ImageError, match="photo"):
        LabelImage.read(file(saltree.demo_photo()[::4, ::4]))


def test_a_folder_of_classes_may_have_no_background_at_its_edge(tmp_path):
    values = np.pad(np.zeros((8, 8), np.uint8), 4, constant_values=2)
    for name in "abc":
        (tmp_path / f"{name}.png").write_bytes(file(values))
    example = saltree.Dataset(None, tmp_path)[0]
    np.testing.assert_array_equal(example.read_labels(), values)
    with pytest.raises(DatasetError, match="black on white"):
        example.read_mask()


@pytest.mark.parametrize(
    ("tones", "format", "cause"),
    [
        ([255, 255, 255, 255], "PNG", "ignore_values=255"),
        ([0, 150, 200, 255], "PNG", "ignore_values=255"),
        ([0, 1, 2, 3], "JPEG", "JPEG"),
        ([0, 50, 50, 100], "JPEG", "JPEG"),
        ([0, 150, 200, 250], "JPEG", "JPEG"),
    ],
)
def test_tones_that_are_not_plainly_one_mask_are_refused(tones, format, cause):
    with pytest.raises(ImageError, match=cause):
        LabelImage.read(file(np.array(tones, np.uint8)[CLASSES], format))


def test_the_background_is_0_and_no_object():
    labels = LabelImage.read([["apple", "background", "cup", ""]])
    assert labels.values.tolist() == [[1, 0, 2, -1]]
    renumbered = LabelImage([[0, 300, 2, -1]], {0: "apple", 2: "cup", 300: "Background"})
    for each in (labels, labels.encode(), renumbered, renumbered.encode()):
        mask = Mask.read(each)
        assert (mask.objects.tolist(), mask.counted.tolist()) == ([[1, 0, 1, 0]], [[1, 1, 1, 0]])
        assert Mask.read(each, object_values="cup").objects.tolist() == [[0, 0, 1, 0]]


def test_marks_named_background_give_a_mask():
    h = saltree.bpt(saltree.demo_photo()[::4, ::4], 20)
    marks = [(35, 72, "cup"), (5, 145, "background")]
    mask = Mask.read(saltree.label(h, marks, return_details=True)[1].image.encode()).objects
    assert (mask[35, 72], mask[5, 145]) == (True, False)


def test_one_name_has_one_number_in_a_folder(tmp_path):
    for stem, names in {"a": ["dog", "", "cat"], "b": ["dog", "background", "emu"]}.items():
        LabelImage.read([names]).write(tmp_path / f"{stem}.png")
    a, b = saltree.Dataset(None, tmp_path)
    assert [each.read_labels().values.tolist() for each in (a, b)] == [[[2, -1, 1]], [[2, 0, 3]]]
    assert a.read_labels().names == {0: "background", 1: "cat", 2: "dog", 3: "emu"}
    assert b.read_labels(instances=True).values.tolist() == [[1, 0, 2]]
    emus = saltree.Dataset(None, tmp_path, object_values="emu")
    assert [each.read_mask().objects.tolist() for each in emus] == [[[0, 0, 0]], [[0, 0, 1]]]
    with pytest.raises(OptionError, match="no label is named 'ant'"):
        saltree.Dataset(None, tmp_path, object_values="ant")
    LabelImage([[1]]).write(tmp_path / "c.png")
    with pytest.raises(ImageError, match="label 1 has no name"):
        saltree.Dataset(None, tmp_path)[2].read_labels()


@pytest.mark.parametrize("names", [["sky"], {"sky": 1}])
def test_names_that_are_not_by_label_are_refused(names):
    with pytest.raises(ImageError, match="a dict from labels to text"):
        LabelImage(CLASSES, names)
