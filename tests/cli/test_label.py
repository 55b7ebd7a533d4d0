import shutil
from pathlib import Path

import numpy as np
import pytest

import saltree
from saltree.datasets import Annotations, read_coco, write_coco
from tests.parallel.conftest import LOOPBACK

LINE = "label images -o out --n-regions 40 --examples images first"


@pytest.fixture(autouse=True)
def first(cli):
    Path("first").mkdir()
    shutil.copy("masks/a.png", "first")


def labels(path):
    return saltree.LabelImage.read(path).values


def test_a_folder_is_labelled_and_continued_until_the_examples_change(cli):
    assert "Wrote 3 of 3" in cli(LINE).out
    for name in "bc":
        assert (labels(f"out/{name}.png") == labels(f"masks/{name}.png")).mean() > 0.98
    Path("out/b.png").unlink()
    assert "Wrote 1 of 3" in cli(LINE).out
    saltree.LabelImage(labels("masks/a.png") + 4).write("first/a.png", overwrite=True)
    assert "Wrote 3 of 3" in cli(LINE).out
    assert np.unique(labels("out/c.png")).tolist() == [4, 5]


def test_workers_and_a_cluster_give_what_python_does(cli):
    model = saltree.models.get_model().replace(n_regions=40)
    examples = [("images/a.png", "masks/a.png")]
    expected = saltree.label(model.build("images/b.png"), examples=examples)
    assert cli(f"{LINE} --jobs 2").status == 0
    assert np.array_equal(labels("out/b.png"), expected)
    distributed = pytest.importorskip("distributed")
    plan = saltree.batch.plan_labels("images", "dask", examples, n_regions=40)
    with distributed.Client(processes=False, n_workers=1, protocol="tcp", **LOOPBACK) as client:
        plan.run(scheduler=client)
    assert np.array_equal(labels("dask/b.png"), expected)


def test_coco_files_come_in_and_go_out_with_their_names(cli):
    named = saltree.LabelImage(labels("masks/a.png") * 3, {3: "disc"})
    write_coco("first.json", [Annotations.of_labels("a.png", named)])
    assert cli("label images -o all.json --examples images first.json --polygons").status == 0
    found = read_coco("all.json")[2].labels()
    assert found.names == {3: "disc"}
    assert (found.values == 3 * labels("masks/c.png")).mean() > 0.98
    assert (
        "would replace"
        in cli("label images -o first.json --overwrite --examples images first.json").err
    )


def test_the_background_of_coco_examples_can_be_ignored(cli):
    partial = labels("masks/a.png") * 3
    partial[:2] = 5
    write_coco("first.json", [Annotations.of_labels("a.png", partial)])
    assert cli("label images -o out --examples images first.json --ignore-values 0").status == 0
    assert np.unique(labels("out/c.png")).tolist() == [3, 5]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("-o first --overwrite --examples images first", "would replace the input"),
        ("-o out.png --examples images first", "names a picture"),
        ("-o out --polygons --examples images first", "ends in .json"),
        ("-o out --examples images/a.png masks/a.png --set colour=1", "unknown option"),
        ("-o out --examples images/a.png masks/a.png --model soh", "shipped network"),
        ("-o out --examples images/a.png masks/a.png --ignore-values 0", "two labels"),
    ],
)
def test_a_wrong_call_writes_nothing(cli, line, cause):
    assert cause in cli(f"label images {line}").err
    assert not Path("out").exists()
