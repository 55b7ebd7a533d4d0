import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image
from pycocotools.coco import COCO
from scipy import ndimage

import saltree
from saltree import Dataset, LabelImage
from saltree.datasets import Annotations, read_coco, write_coco
from saltree.datasets.coco import encode_coco
from saltree.errors import DatasetError, ImageError, OptionError
from tests import pictures

SHAPE = (48, 64)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pictures.write_data_set(tmp_path, 3)


def box(left, top, right, bottom, category=1, image=0, **fields):
    corners = [left, top, right, top, right, bottom, left, bottom]
    return {"image_id": image, "category_id": category, "segmentation": [corners], **fields}


def save(names, objects=(), shape=SHAPE, **more):
    size = {"height": shape[0], "width": shape[1]}
    images = [{"id": k, "file_name": name, **size} for k, name in enumerate(names)]
    Path("all.json").write_text(json.dumps({"images": images, "annotations": objects} | more))
    return "all.json"


def drawn(segmentation, shape=(40, 6)):
    (mask,) = Annotations("a.png", shape, [{"segmentation": segmentation}], {}).masks()
    return mask


def test_polygons_and_runs_draw_the_same_mask():
    expected = np.zeros((40, 6), bool)
    expected[2:37, 1:4] = True
    runs = [42, 35, 5, 35, 5, 35, 83]
    # 42 = 10 + 32 * 1, 35 = 3 + 32 * 1, 5; then differences from the last but one: 0, 0, 0, 78.
    packed = "".join(chr(48 + code) for code in (42, 1, 35, 1, 5, 0, 0, 0, 46, 2))
    corners = [1, 2, 4, 2, 4, 37, 1, 37]
    for each in ([corners], [[0, 0, 1, 5], corners], {"counts": runs}, {"counts": packed}):
        np.testing.assert_array_equal(drawn(each), expected)
    as_text = {"counts": list(map(str, runs)), "size": ["40", "6"]}
    np.testing.assert_array_equal(drawn(as_text), expected)


@pytest.mark.parametrize(
    ("segmentation", "cause"),
    [
        ([], "a box is no mask"),
        ({"counts": [3, 4]}, "do not add up"),
        ({"counts": "34"}, "do not add up"),
        ({"counts": [240], "size": [6, 40]}, r"shape \(6, 40\)"),
        ([1, 2, 4, 2, 4, 37], "no list of polygons"),
        ([[1, 2, 4, 37]], "could be a rectangle"),
        ([[1, 2, 4, 37], [0, 0, 1, 0, 1, 9]], "could be a rectangle"),
        ([[1, 2], [4, 2], [4, 37]], "three corners"),
        ([[0.1, 0.1, 1.0, 0.1, 0.9, 0.8]], "lie in 0-1"),
        ([[1, 2, 4, 2, 4, 900]], "far outside"),
    ],
)
def test_an_object_that_cannot_be_drawn_is_refused(segmentation, cause):
    with pytest.raises(DatasetError, match=cause):
        drawn(segmentation)


@pytest.mark.parametrize("polygons", [False, True])
@settings(max_examples=40, deadline=None, derandomize=True)
@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=9), fill=None))
def test_pycocotools_reads_what_is_written(polygons, mask):
    file = COCO()
    written = Annotations.of_masks("a.png", mask.shape, [mask, ~mask], score=np.float32([1, 0.5]))
    file.dataset = json.loads(encode_coco([written], polygons))
    file.createIndex()
    for each, own, score in zip(file.anns.values(), [mask, ~mask], [1, 0.5], strict=True):
        np.testing.assert_array_equal(file.annToMask(each), own)
        assert (each["area"], each["score"]) == (own.sum(), score)
        if own.any() and (ndimage.binary_fill_holes(own) == own).all():
            assert isinstance(each["segmentation"], list) == polygons


def test_labels_come_back_with_their_names():
    labels = LabelImage([[0, 5, 5], [2, 0, 5]], {0: "Background", 2: "tasse à thé", 5: "b", 9: "c"})
    nothing = Annotations.of_labels("b.png", [[0]])
    write_coco("a.json", [Annotations.of_labels("a.png", labels), nothing])
    first, second = (each.labels() for each in read_coco("a.json"))
    np.testing.assert_array_equal(first, labels)
    assert (first.names, second.values) == ({2: "tasse à thé", 5: "b", 9: "c"}, 0)
    with pytest.raises(DatasetError, match="overwrite"):
        write_coco(save(["a.png"]), [nothing])


def test_overlaps_crowds_and_pictures_without_objects():
    objects = [box(10, 10, 20, 20, 7), box(0, 0, 40, 40, 3), box(50, 0, 60, 10, 7, iscrowd=1)]
    file, places = (
        save(["a.png", "c.png", "absent.png"], objects),
        ([15, 30, 5, 45], [15, 30, 55, 45]),
    )
    a, c = Dataset("images", file)
    assert a.read_labels().values[places].tolist() == [7, 3, 7, 0]
    assert a.read_labels(instances=True).values[places].tolist() == [1, 2, -1, 0]
    assert a.read_mask().objects[places].tolist() == [1, 1, 1, 0]
    assert (c.image.name, c.read_mask().objects.any()) == ("c.png", False)
    a = Dataset("images", file, object_values=3, ignore_values=7)[0]
    assert a.read_mask().objects[places].tolist() == [1, 1, 0, 0]
    assert a.read_mask().counted[places].tolist() == [1, 1, 0, 1]
    with pytest.raises(DatasetError, match=r"3 \(3\), 7"):
        Dataset("images", file, object_values=255)


def named_pixels(labels):
    return [[labels.names.get(each, "") for each in row] for row in labels.values.tolist()]


def test_each_pixel_keeps_its_name_however_its_picture_numbers_it():
    images = [
        LabelImage([[0, 1]], {0: "sky", 1: "road"}),
        LabelImage([[1, 2]], {1: "car", 2: "road"}),
        LabelImage([[1, 2]], {1: "background", 2: "car"}),
    ]
    expected = [[["sky", "road"]], [["car", "road"]], [["", "car"]]]
    for count in (1, 3):
        write_coco("a.json", [Annotations.of_labels("a.png", each) for each in images[:count]])
        assert [named_pixels(each.labels()) for each in read_coco("a.json")] == expected[:count]
    assert read_coco("a.json")[0].names == {1: "car", 2: "road", 3: "sky"}


@pytest.mark.parametrize("rest", [0, 5])
def test_the_background_of_labelme_is_no_object(rest):
    categories = [{"id": rest, "name": "_background_"}, {"id": 1, "name": "ring"}]
    objects = [box(0, 0, 60, 45, rest), box(0, 0, 30, 30), box(10, 10, 20, 20, rest)]
    (a,) = Dataset("images", save(["a.png"], objects, categories=categories))
    for found in (a.read_mask().objects, a.read_labels().values, a.read_labels(True).values):
        assert found[[5, 15, 40], [5, 15, 40]].tolist() == [1, 0, 0]
    assert a.read_labels(True).names == {1: "ring"}


def test_categories_are_chosen_by_name():
    categories = [{"id": 3, "name": "red"}, {"id": 7, "name": "blue car"}]
    file = save(["a.png"], [box(0, 0, 9, 9, 3), box(9, 9, 19, 19, 7)], categories=categories)
    mask = Dataset("images", file, object_values="red", ignore_values="blue car")[0].read_mask()
    assert (mask.objects.sum(), (~mask.counted).sum()) == (81, 100)
    with pytest.raises(OptionError, match="the names are blue car, red"):
        Dataset("images", file, ignore_values="green")


def test_a_category_0_is_not_the_background():
    categories = [{"id": 0, "name": "cat"}, {"id": 1, "name": "dog"}]
    save(["a.png", "b.png"], [box(0, 0, 9, 9, 0), box(0, 0, 9, 9, 1, 1)], categories=categories)
    labels = [each.labels() for each in read_coco("all.json")]
    assert [each.names[each.values[0, 0]] for each in labels] == ["cat", "dog"]
    assert labels[0].values[0, 0] != labels[0].values[-1, -1] == 0


@pytest.mark.parametrize(
    "front", ["", "./", "JPEGImages/", "JPEGImages\\", "..\\x\\", "C:\\My data\\", "/x/images/"]
)
def test_names_are_found_behind_any_folder(front):
    file = save([f"{front}b.jpg", f"{front}a.jpg"], [box(0, 0, 9, 9)])
    found = {each.image.name: each.read_mask().objects.sum() for each in Dataset("images", file)}
    assert found == {"a.png": 0, "b.png": 81}
    assert [each.name for each in Dataset(None, file)] == ["b", "a"]


def test_folders_tell_namesakes_apart():
    file = save(["set/masks/a.png", "set/images/a.png"], [box(0, 0, 9, 9)])
    sums = {str(each.image): each.read_mask().objects.sum() for each in Dataset(".", file)}
    assert sums == {str(Path("images/a.png")): 0, str(Path("masks/a.png")): 81}
    assert not Dataset("images", file)[0].read_mask().objects.any()
    assert len(Dataset(".", save(["images/a.png"]))) == 1
    for images, names in (("images", ["x/a.png", "y/a.png"]), (".", ["a.png"])):
        with pytest.raises(DatasetError, match="more than one way"):
            Dataset(images, save(names))


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (lambda: save(["z.png"]), "no mask in all.json"),
        (lambda: save([]), "lists no pictures"),
        (lambda: save(["a.png", "a.jpg"]), "more than one entry"),
        (lambda: save(["a.png"], [box(0, 0, 9, 9, image=4)]), "an image 4 that it lacks"),
        (lambda: Path("all.json").write_text("[]"), "bare results"),
        (lambda: Path("all.json").write_text('{"shapes": []}'), "lacks 'images'"),
        (lambda: None, "No such file"),
    ],
)
def test_a_wrong_file_is_refused(contents, cause):
    contents()
    with pytest.raises(DatasetError, match=cause):
        Dataset("images", "all.json")


def test_objects_lie_in_the_upright_picture():
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.open("images/a.png").save("turned.jpg", exif=exif)
    plan = saltree.batch.plan_graphs(
        "turned.jpg", "a.saltree", masks=save(["turned.jpg"]), model="none"
    )
    with pytest.raises((DatasetError, ImageError), match="EXIF"):
        plan.run()
    save(["turned.jpg"], [box(0, 0, 48, 16)], SHAPE[::-1])
    saltree.batch.plan_graphs("turned.jpg", "a.saltree", masks="all.json", model="none").run()
    h = saltree.load("a.saltree")
    assert h.nodes[h.root]["object_share"] == 0.25


def test_the_file_scores_and_trains_as_its_folder_of_masks_does():
    found = [
        Annotations.of_labels(f"x\\{e.name}.jpg", e.read_labels()) for e in Dataset(None, "masks")
    ]
    write_coco("all.json", found)
    saltree.batch.plan_maps("images", "maps", model="soh").run(jobs=1)
    scores, tables = [], []
    for masks in ("masks", "all.json"):
        scores.append(str(saltree.compare(None, masks, {"soh": "maps"}, jobs=1)))
        tables.append(saltree.node_table("images", masks, jobs=1).share)
    assert scores[0] == scores[1]
    np.testing.assert_array_equal(*tables)
    write_coco("all.json", found[:2])
    with pytest.raises(DatasetError, match=r"no mask in all\.json"):
        saltree.compare(None, "all.json", {"soh": "maps"})
