"""Labelling a folder, with no browser. test_jupyterlab.py, beside the inspector's, has one."""

import json
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pycocotools.coco import COCO

import saltree
from saltree.annotator.objects import object_mask, packed
from saltree.errors import DatasetError, ImageError, OptionError
from saltree.interactive.mark_file import MarkFile, merged
from tests import pictures

CLASSES = ["disc", '=1+"<b>é']
DISC, GROUND = [(24, 32, True)], [{"box": np.array([0, 0, 48, 64])}, (3, 3, True), (44, 60, True)]


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("photos/more").mkdir(parents=True)
    for seed, name in enumerate(["a", "b.1", "more/a"]):
        Image.fromarray(pictures.scene(seed=seed)[0]).save(f"photos/{name}.png")


def opened(classes=CLASSES, **options):
    return saltree.Annotator("photos", classes, "marks", **{"model": "soh", **options})


def files_in(folder):
    return {path.as_posix(): path.read_bytes() for path in Path(folder).rglob("*.*")}


def test_the_masks_are_those_of_select_at_full_size_in_every_file():
    annotator = opened(working_size=30)
    annotator.add("more/a", CLASSES[1], DISC)
    annotator.write("out")
    h = saltree.saliency("photos/more/a.png", "soh", working_size=30, return_graph=True)[1]
    expected = saltree.select(h, DISC, guide="photos/more/a.png") > 0.5
    coco = COCO("out/coco.json")
    assert [each["file_name"] for each in coco.imgs.values()] == ["more/a.png"]
    assert coco.cats[coco.anns[1]["category_id"]]["name"] == CLASSES[1]
    assert np.array_equal(coco.annToMask(coco.anns[1]), expected)
    assert np.array_equal(Image.open("out/classes/more/a.png"), 2 * expected)
    assert np.array_equal(Image.open("out/instances/more/a.png"), expected)
    assert saltree.LabelImage.read("out/classes/more/a.png").names[2] == CLASSES[1]


def test_a_mask_stays_as_it_was_seen_and_follows_marks_that_are_edited():
    opened().add("a", "disc", DISC)
    (seen,) = opened().annotations("a").masks()
    assert np.array_equal(*opened(working_size=12).annotations("a").masks(), seen)
    path = Path("marks/a.marks.json")
    path.write_text(path.read_text().replace("[24, 32]", "[3, 3]"), "utf-8-sig")
    (moved,) = opened().annotations("a").masks()
    assert (seen[3, 3], moved[3, 3]) == (False, True)


@pytest.mark.parametrize("order", [1, -1])
def test_a_smaller_object_hides_a_larger_one(order):
    annotator = opened()
    for name, marks in [("disc", DISC), (CLASSES[1], [*GROUND, *DISC])][::order]:
        annotator.add("a", name, marks)
    found = annotator.annotations("a")
    assert found.labels().values[(24, 3), (32, 3)].tolist() == [1, 2]
    assert np.sum(list(found.masks()), axis=0).max() == 1


def test_a_mark_outside_says_that_a_picture_has_no_objects():
    annotator = opened()
    annotator.add("b.1", "disc", [(3, 3, False)])
    annotator.write("out")
    assert (annotator.labelled, annotator.annotations("b.1").objects) == (["b.1"], [])
    assert not np.any(Image.open("out/classes/b.1.png"))


def test_writing_again_drops_a_cleared_picture_and_replaces_nothing_else():
    annotator = opened()
    with pytest.raises(OptionError, match="no picture has marks"):
        annotator.write("out")
    for name in ("a", "b.1"):
        annotator.add(name, "disc", DISC)
    annotator.write("out")
    Path("marks/b.1.marks.json").unlink()
    annotator.write("out")
    assert set(files_in("out")) == {"out/coco.json", "out/classes/a.png", "out/instances/a.png"}
    shutil.copy("photos/a.png", "out/instances/a.png")
    annotator.add("a", CLASSES[1], GROUND)
    before = files_in("out")
    with pytest.raises(DatasetError, match="saltree did not write"):
        annotator.write("out")
    assert files_in("out") == before


@pytest.mark.parametrize("text", ["", '{"format": "saltree ma', "[]", '{"shapes": []}'])
def test_a_file_that_holds_no_marks_is_named_and_kept(text):
    annotator = opened()
    Path("marks/a.marks.json").write_text(text)
    with pytest.raises(DatasetError, match=r"a\.marks\.json is no file of marks"):
        annotator.add("a", "disc", DISC)
    assert Path("marks/a.marks.json").read_text() == text


def test_bad_input_is_refused():
    for classes in ("disc", [], ["a", "a"], ["a", ""], [1], {"a", "b"}):
        with pytest.raises(OptionError, match="a list of different names"):
            opened(classes)
    annotator = opened()
    for arguments, cause in [
        (("a.png", "disc", DISC), "their names are like 'a'"),
        (("a", "cat", DISC), "the classes are"),
        (("a", "disc", [(99, 0, True)]), "outside"),
    ]:
        with pytest.raises(OptionError, match=cause):
            annotator.add(*arguments)
    assert annotator.labelled == []
    annotator.add("a", "disc", DISC)
    with pytest.raises(OptionError, match=r"objects of \['disc'\]"):
        opened(["cat"]).write("out")
    Image.new("RGB", (9, 9)).save("photos/a.png")
    with pytest.raises(DatasetError, match=r"shape \(48, 64\), and not"):
        opened().add("a", "disc", [(1, 1, True)])


@given(*[st.lists(st.integers(0, 8), unique=True)] * 3)
def test_a_change_keeps_what_others_have_added_and_removed(present, before, after):
    added, removed = set(after) - set(before), set(before) - set(after)
    assert sorted(merged(present, before, after)) == sorted((set(present) | added) - removed)


def test_edits_at_the_same_time_are_all_saved():
    file = MarkFile(Path("a.json").absolute(), "a", (9, 9))
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda k: file.edit([], [{"point": [0, k]}]), range(12)))
    assert sorted(mark["point"][1] for mark in file.read()["marks"]) == list(range(12))


def test_a_mark_changes_an_accepted_mask_only_where_it_touches():
    picture, left = pictures.scene((96, 192), center=(0.5, 0.2))
    right, middle = np.roll(left, 115, axis=1), np.roll(left, 58, axis=1)
    picture[right], picture[middle] = (40, 60, 230), (240, 240, 40)
    h, accepted = saltree.bpt(picture), {"mask": packed(left | right)}
    assert np.array_equal(object_mask(h, None, [accepted]), left | right)
    less = object_mask(h, None, [accepted, {"point": [48, 153], "label": False}])
    assert less[left].all()
    assert less[right].mean() < 0.1
    more = object_mask(h, None, [accepted, {"point": [48, 96], "label": True}])
    assert more[left | right].all()
    assert more[middle].mean() > 0.9
    marks = [{"point": [48, 153], "label": False}, {"point": [48, 96], "label": True}]
    assert object_mask(h, None, [accepted, *marks])[less].all()


def test_a_picture_is_filled_in_from_the_others_and_only_once():
    pytest.importorskip("anywidget")
    annotator = opened()
    with pytest.raises(OptionError, match="label another picture first"):
        annotator.widget.fill("b.1")
    annotator.add("a", CLASSES[1], DISC)
    (found,) = json.loads(json.dumps(annotator.widget.fill("b.1")))
    annotator.widget.edit([], [found | {"object": "new"}], "b.1")
    assert (annotator.annotations("b.1").labels().values == 2 * pictures.scene()[1]).mean() > 0.97
    assert annotator.widget.fill("b.1") == []


def test_the_widget_opens_at_the_latest_picture_that_can_be_read():
    pytest.importorskip("anywidget")
    Path("photos/a.png").write_bytes(b"\x89PNG")
    assert opened().widget.picture == "b.1"
    opened().add("more/a", "disc", DISC)
    widget = opened().widget
    with pytest.raises(ImageError, match=r"a\.png"):
        widget.show("a")
    assert (widget.picture, len(widget.marks)) == ("more/a", 1)


def test_only_the_widget_needs_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "anywidget", None)
    annotator = opened()
    annotator.add("a", "disc", DISC)
    assert repr(annotator) == "<Annotator: 1 of 3 pictures have marks>"
    with pytest.raises(OptionError, match="extra notebook"):
        annotator._repr_mimebundle_()
