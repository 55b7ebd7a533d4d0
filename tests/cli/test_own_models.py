"""Whatever Python takes as a model, a command takes as MODULE:NAME."""

import importlib
import json
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import saltree
from saltree.models import get_model

CODE = """
import saltree

@saltree.cue
def left(region):
    return 1 / (1 + region.centroid[1] / 20)

def top(region):
    return 1 / (1 + region.centroid[0] / 20)

def function(h, power=1):
    saltree.fuse(h, left**power)
    return h

class Callable:
    def __call__(self, h):
        return function(h, 2)

def builder(picture):
    return saltree.bpt(picture, 7)

changed = saltree.models.hp.replace(levels=3)
trained = saltree.models.get_model("logistic")
name, nothing, number = "hp", None, 3
"""


@pytest.fixture
def mine(cli):
    Path("mine.py").write_text(CODE)
    sys.path.append(str(Path.cwd()))
    importlib.invalidate_caches()
    yield importlib.import_module("mine")
    for name in ("mine", "other"):
        sys.modules.pop(name, None)


def assert_map_is(model, **options):
    expected = np.rint(255 * saltree.saliency("images/a.png", model, **options))
    assert expected.any()
    np.testing.assert_array_equal(Image.open("maps/a.png"), expected)


@pytest.mark.parametrize("name", ["left", "function", "Callable", "changed", "name"])
def test_run_and_eval_give_what_python_gives(cli, mine, name):
    model = mine.Callable() if name == "Callable" else getattr(mine, name)
    assert cli(f"run images -o maps --model mine:{name}").status == 0
    assert_map_is(model)
    result = json.loads(cli(f"eval maps masks --images images --model mine.py:{name} --json").out)
    assert result["scores"][f"mine.py:{name}"] == result["scores"]["maps"]


def test_options_and_own_parts_reach_an_own_model_on_workers(cli, mine):
    cli("run images -o maps --model mine:function --hierarchy mine:builder --set power=3 --jobs 2")
    assert_map_is(mine.function, hierarchy=mine.builder, power=3)
    cli("run images -o maps --model soh --fusion saltree.models:Max")
    assert_map_is("soh", fusion="max")


@pytest.mark.parametrize(
    "line",
    [
        "graph images -o graphs --model mine:function",
        "proposals images -o found.json --model mine:function",
        "inspect images/a.png -o a.html --model mine:function",
        "train images masks -o head.json --base mine:trained --cue mine:left",
    ],
)
def test_every_command_takes_one(cli, mine, line):
    assert cli(line).status == 0


def test_a_continued_run_notices_another_model(cli, mine):
    Path("other.py").write_text(CODE.replace("left**power", "top"))

    def n_written(options):
        return int(cli(f"run images -o maps {options}").out.split()[1])

    assert [n_written("--model mine:changed") for _ in range(2)] == [3, 0]
    mine.changed = mine.changed.replace(levels=4)
    assert n_written("--model mine:changed") == 3
    assert [n_written("--model mine:function") for _ in range(2)] == [3, 3]
    assert n_written("--model mine:function --keep") == 0
    assert n_written("--model other:function --keep") == 3


@pytest.mark.parametrize("name", ["compact", "logistic", "mine:trained"])
def test_cues_multiply_the_cue_of_a_trained_model(cli, mine, name):
    model = get_model(name.replace("mine:trained", "logistic"))
    options = f"--model {name} --cue mine:left --cue mine:top"
    assert cli(f"run images -o maps {options}").status == 0
    assert_map_is(model.replace(cue=model.cue * mine.left * mine.top))
    scores = json.loads(cli(f"eval maps masks --images images {options} --json").out)["scores"]
    assert scores[f"{name} * left * top"] == scores["maps"]


def test_a_cue_keeps_its_other_meanings(cli, mine):
    cli("run images -o maps --cue mine:top")
    assert_map_is("soh", cue=mine.top)
    cli("run images -o maps --model hp --cue mine:top")
    assert_map_is("hp", cue=mine.top)

    cli("graph images/a.png -o a.saltree --model logistic --cue mine:left")
    assert "left" in saltree.load("a.saltree").nodes[0]
    cli("run a.saltree -o maps")
    plain = saltree.render(saltree.saliency("images/a.png", "logistic", return_graph=True)[1])
    np.testing.assert_array_equal(Image.open("maps/a.png"), np.rint(255 * plain))

    saltree.save_model(get_model(mine.left), "mine.json")
    line = "eval masks --images images --model logistic --json"
    both = json.loads(cli(f"{line} --model mine.json --cue mine:left").out)
    assert both["scores"]["logistic"]["mae"] == json.loads(cli(line).out)["mae"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--model nowhere:f", "--model nowhere:f: ModuleNotFoundError"),
        ("--model mine:typo", "has no attribute 'typo'"),
        ("--model mine:nothing", "it is None"),
        ("--model mine:number", "model must be one of"),
        ("--model mine:top", "make it a cue with saltree.cue"),
        ("--model mine.py", "MODULE:NAME"),
        ("--model C:/mine.json", "No such file"),
        ("--model mine:function --cue mine:left", "multiplies the cue of a trained --model"),
        ("--model soh --cue mine:left --cue mine:top", "give one alone"),
    ],
)
def test_a_wrong_model_gets_one_line(cli, mine, options, cause):
    result = cli(f"run images -o maps {options}")
    assert (result.status, result.err.count("\n")) == (1, 1)
    assert cause in result.err
