"""The file, and what needs no browser."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import saltree
from saltree.cli import main
from saltree.errors import DatasetError, HierarchyError, ImageError, OptionError
from saltree.viz.inspector.page import bundle
from tests import pictures
from tests.viz.inspector.pages import graph_of


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def facts(source, **options):
    saltree.inspect(source, "a.html", **options)
    return dict(graph_of(Path("a.html"))["facts"])


def test_the_page_of_a_large_grainy_photo_is_small():
    photo = np.kron(saltree.demo_photo(), np.ones((4, 4, 1))) * 0.9
    saltree.inspect((photo + pictures.noise(photo.shape[:2]) / 10).astype(np.uint8), "a.html")
    assert Path("a.html").stat().st_size < 1_500_000


def test_a_page_names_its_model(scene, tree):
    def by_area(h):
        saltree.fuse(h, "area")
        return h

    assert facts(scene, model="hp")["model"] == "hp"
    assert facts(scene, model=by_area)["model"] == "by_area"
    assert facts(tree)["model"] == "none"
    assert facts(saltree.saliency(scene, "boosted", return_graph=True)[1])["model"] == "boosted"
    assert facts(tree, model="soh", fusion="bp").items() >= {("model", "soh"), ("fusion", "bp")}
    assert facts(by_area(tree)).items() >= {("scores", "area"), ("fusion", "mean")}


def test_odd_attributes_are_listed_and_never_fatal(tree):
    odd = [None, (), 2**70, 1j, np.zeros((2, 2)), np.float32(0.5), {"a": 1}, [1, "a"], "\ud800"]
    for node, data in tree.nodes.items():
        data.update(dict(enumerate(odd)), mixed=odd[node % len(odd)])
        data.update(ragged=[1.5] * (node % 3 + 1), extreme=(-1) ** node * 1e308, saliency="high")
    saltree.inspect(tree, "a.html", title="\ud800" * 5000)
    saltree.inspect(tree, "a.html")  # the first is still known as a page
    graph = graph_of(Path("a.html"))
    columns = {c["name"]: c for each in graph["attributes"] for c in each["columns"]}
    assert (columns["2"]["values"][0], columns["5"]["range"]) == (str(2**70), [0.5, 0.5])
    assert columns["ragged[2]"]["values"][:3] == [None, None, 1.5]
    assert graph["map"] is None


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"mask": np.ones((5, 5), bool)}, ImageError, "the mask has shape"),
        ({"guide": np.ones((5, 5))}, ImageError, "the guide has shape"),
        ({"labels": np.ones((5, 5), int)}, ImageError, "the labels have shape"),
        ({"cut": [0]}, HierarchyError, "must cover the picture"),
        ({"proposals": [0]}, OptionError, "a list from saltree.proposals"),
        ({"marks": "a.json"}, OptionError, "for a notebook"),
        ({"object_values": 1}, OptionError, "need mask="),
        ({"path": None, "overwrite": True}, OptionError, "needs a path"),
        ({"mask": "a.html", "overwrite": True}, DatasetError, "would replace the input"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(tree, options, error, cause):
    with pytest.raises(error, match=cause):
        saltree.inspect(tree, **{"path": "a.html", **options})
    assert not Path("a.html").exists()


def test_the_command_takes_a_mask_and_a_guide():
    picture, mask = pictures.scene()
    Image.fromarray(picture).save("a.png")
    Image.fromarray(mask * np.uint8(3)).save("mask.png")
    saltree.save(saltree.bpt(picture, 8, working_size=20), "a.saltree")
    line = "inspect a.saltree -o a.html --model soh --guide a.png --mask mask.png --object-values 3"
    with pytest.raises(SystemExit, match="0"):
        main(line.split())
    graph = graph_of(Path("a.html"))
    assert graph["facts"][0] == ["model", "soh"]
    assert graph["attributes"][-1]["columns"][0]["values"][-1] == pytest.approx(mask.mean(), 1e-5)
    assert '"atoms":{"shape":[48,64]' in Path("a.html").read_text("utf-8")


@pytest.mark.parametrize("entry", ["page.js", "widget.js", "annotator.js"])
def test_no_two_scripts_define_one_name(entry):
    defined = r"^(?:async function|function|class|const) (\w+|\[.*?\]|\{.*?\})"
    names = re.findall(r"\w+", " ".join(re.findall(defined, bundle(entry), re.M)))
    assert len(names) > 80
    assert [name for name, count in Counter(names).items() if count > 1] == []
