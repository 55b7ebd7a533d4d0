import json
from pathlib import Path

import numpy as np
import pytest
from pycocotools.coco import COCO
from scipy import ndimage

import saltree

# pycocotools passes numpy an object of the kind that its version 2 warns of.
pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation:DeprecationWarning")


def assert_holds(path, found):
    file = COCO(path)
    annotations = file.loadAnns(file.getAnnIds())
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


def test_a_folder_is_continued_and_a_users_file_is_kept(cli):
    assert "Wrote 3 of 3" in cli("proposals images -o found --hierarchy bpt --jobs 1").out
    assert "3 up to date" in cli("proposals images -o found --hierarchy bpt").out
    line = "proposals images -o found --hierarchy bpt -n 2 --no-overlap"
    assert "Wrote 3 of 3" in cli(line).out
    assert_holds("found/b.json", saltree.proposals(saltree.bpt("images/b.png"), 2, overlap=False))
    Path("found/b.json").write_text(
        json.dumps(json.loads(Path("found/b.json").read_text()) | {"a": 1})
    )
    assert "pass --overwrite" in cli(line).err
    assert "Wrote 1 of 3" in cli(f"{line} --overwrite").out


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
        ("images -o all.json", "names one file"),
        ("images -o found -n 0", "at least 1"),
        ("images -o found --cue math:sqrt --cue math:exp", "give one --cue"),
        ("images -o found --hierarchy pyramid", "needs a merge tree"),
        ("images -o found --set depth=3", "depth"),
    ],
)
def test_bad_input_gets_one_line(cli, line, cause):
    error = cli(f"proposals {line}").err
    assert cause in error
    assert error.count("\n") == 1
