import json
from pathlib import Path

import numpy as np
import pytest
from pycocotools.coco import COCO
from scipy import ndimage

import saltree


def assert_holds(path, found, image=1):
    file = COCO(path)
    annotations = file.loadAnns(file.getAnnIds(image))
    assert len(annotations) == len(found)
    for annotation, each in zip(annotations, found, strict=True):
        np.testing.assert_array_equal(file.annToMask(annotation), each.mask)
        top, left, bottom, right = each.bbox
        assert annotation["bbox"] == [left, top, right - left, bottom - top]
        assert (annotation["area"], annotation["score"]) == (each.mask.sum(), each.score)
    return file


def test_pycocotools_reads_the_same_masks_with_their_holes(cli):
    radius = np.hypot(*np.ogrid[-50:50, -60:90])
    saltree.write_png("ring.png", ((radius > 15) & (radius < 35)).astype(float))
    assert cli("proposals ring.png -o ring.json -n 7").out == "Wrote ring.json\n"
    found = saltree.proposals(saltree.object_tree("ring.png"), 7)
    assert any(ndimage.binary_fill_holes(each.mask).sum() > each.mask.sum() for each in found)
    file = assert_holds("ring.json", found)
    assert file.imgs == {1: {"id": 1, "file_name": "ring.png", "height": 100, "width": 150}}
    assert len(file.loadRes(file.dataset["annotations"]).anns) == len(found)


def test_a_folder_ends_in_one_file_and_is_continued(cli):
    line = "proposals images -o all.json --hierarchy bpt --jobs 1"
    Path("images/more").mkdir()
    Path("images/more/a.png").write_text("not yet a picture")
    assert "Wrote 3 of 4" in cli(line).out
    assert len(COCO("all.json").imgs) == 3
    Path("images/c.png").replace("images/more/a.png")
    assert "also holds the result for c.png" in cli(line).err
    assert "2 up to date" in cli(f"{line} --overwrite").out
    names = [each["file_name"] for each in COCO("all.json").imgs.values()]
    assert names == ["a.png", "b.png", "more/a.png"]
    assert "Wrote 3 of 3" in cli(f"{line} -n 2 --no-overlap --polygons").out
    found = saltree.proposals(saltree.bpt("images/b.png"), 2, overlap=False)
    file = assert_holds("all.json", found, image=2)
    assert any(isinstance(each["segmentation"], list) for each in file.anns.values())
    assert len(saltree.Dataset("images", "all.json")) == 3


def test_a_list_of_other_pictures_drops_no_result(cli):
    line = "proposals images/a.png {} -o all.json --hierarchy bpt --jobs 1"
    assert cli(line.format("images/b.png")).status == 0
    assert "result for b.png" in cli(line.format("images/c.png")).err
    assert "Wrote 1 of 3" in cli(line.format("images/b.png images/c.png")).out


def test_another_file_is_kept(cli):
    line = "proposals images -o all.json --hierarchy bpt --jobs 1"
    assert cli(line).status == 0
    assert "result of another" in cli(line.replace("images", "masks")).err
    Path("all.json").write_text(json.dumps(json.loads(Path("all.json").read_text()) | {"a": 1}))
    assert "pass --overwrite" in cli(line).err
    assert "3 up to date" in cli(f"{line} --overwrite").out
    assert "a" not in json.loads(Path("all.json").read_text())


def test_a_saved_graph_is_searched_as_it_is_by_a_users_cue(cli):
    Path("ranking.py").write_text("def size(region):\n    return region.area\n")
    saltree.save(h := saltree.bpt("images/a.png", 9), "a.saltree")
    assert cli("proposals a.saltree -o a.json -n 3 --cue ranking:size").status == 0
    assert_holds("a.json", saltree.proposals(h, 3, cue="area"))


def test_a_model_scores_the_graph_first(cli):
    assert cli("proposals images/a.png -o a.json --model soh --set cue=area").status == 0
    h = saltree.saliency("images/a.png", "soh", return_graph=True)[1]
    assert_holds("a.json", saltree.proposals(h, cue="area"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("images -o found", "ends in .json"),
        ("images -o a.json -n 0", "at least 1"),
        ("images -o a.json --cue math:sqrt --cue math:exp", "give one --cue"),
        ("images -o a.json --hierarchy pyramid", "needs a merge tree"),
        ("images -o a.json --set depth=3", "depth"),
    ],
)
def test_bad_input_gets_one_line(cli, line, cause):
    error = cli(f"proposals {line}").err
    assert cause in error
    assert error.count("\n") == 1
