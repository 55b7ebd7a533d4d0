"""The command that compares, on several data sets."""

import shutil
from pathlib import Path

import pytest

import saltree
from saltree.cues import Layer
from tests import pictures


@pytest.fixture
def sets(cli):
    for count, name in enumerate("AB", 1):
        Path(name).mkdir()
        pictures.write_data_set(Path(name), count)
        shutil.copytree(f"{name}/masks", f"true/{name}")
    return "--images {dataset}/images --dataset A --dataset B"


def test_eval_prints_the_table_of_python(cli, sets):
    shown = "--name Truth --name HP --metrics mae,s_measure --format latex"
    printed = cli(f"eval true {{dataset}}/masks {sets} --model hp {shown}").out
    data = {name: saltree.Dataset(f"{name}/images", f"{name}/masks") for name in "AB"}
    methods = {"Truth": "true", "HP": "hp"}
    assert printed == saltree.compare(data, methods=methods, metrics=["mae", "s_measure"]).table(
        "latex"
    )
    assert r"Truth & \textbf{0.000} & \textbf{1.000} & \textbf{0.000}" in printed


def test_each_data_set_has_its_own_layers(cli, sets, monkeypatch):
    monkeypatch.setattr(pictures, "depth", Layer("depth"), raising=False)
    result = cli(f"eval true {sets} --layer depth=true --cue tests.pictures:depth --metrics max_f")
    assert min(map(float, result.out.splitlines()[-1].split()[1:])) > 0.95


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--dataset C", "is not a folder"),
        ("--name one --name two", "--name for each of true"),
        ("--metrics mae,best", "must be one of"),
        ("--show a", "name its folder with -o"),
        ("--show z -o report", "--show takes names such as 'a'"),
    ],
)
def test_bad_input_gets_one_line(cli, sets, options, cause):
    result = cli(f"eval true true --dataset A {options}")
    assert (result.status, result.err.count("\n")) == (1, 1)
    assert cause in result.err
