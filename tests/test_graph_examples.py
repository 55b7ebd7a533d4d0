"""The examples on joint graphs and graph learning run as they stand."""

import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import saltree
from saltree.cli import main
from tests import pictures

EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    pictures.write_data_set(tmp_path, 6)

    def run(name, *arguments):
        monkeypatch.setattr("sys.argv", [name, *arguments])
        names = runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
        return names, capsys.readouterr().out

    return run


@pytest.fixture
def command(monkeypatch):
    monkeypatch.setattr("sys.path", list(sys.path))

    def command(line):
        with pytest.raises(SystemExit) as stop:
            main(shlex.split(line))
        assert stop.value.code == 0, line

    yield command
    for name in ("train_gnn", "my_gnn"):
        sys.modules.pop(name, None)


def test_joined_frames_keep_the_object_and_report_their_gain(run):
    _, printed = run("join_frames", "images", "masks", "--count", "2", "--model", "soh")
    s_measure = {
        name: float(first)
        for name, first in re.findall(r"^(.+): (\S+) \S+ \S", printed, re.M)
        if "sequences" not in name
    }
    assert s_measure["across"] > 0.8
    assert len({s_measure[name] for name in ("alone", "within", "across")}) == 3
    gain = s_measure["across"] - s_measure["alone"]
    assert s_measure["across minus alone"] == pytest.approx(gain, abs=2e-4)


def test_the_network_finds_the_object_in_graphs_that_it_never_saw(run, command):
    pytest.importorskip("torch_geometric")
    saltree.batch.plan_graphs("images", "graphs", masks="masks", model="soh").run()
    names, printed = run("train_gnn", "graphs", "masks")
    assert "gnn minus soh" in printed
    assert names["comparison"].summary("gnn")["max_f"] > 0.9
    trained = {Path(data.path).stem for data in names["training"]}
    assert trained == set("abcdef") - set(names["comparison"].images) == set("bcef")

    command(f"run images -o maps --model '{EXAMPLES / 'train_gnn.py'}:Trained' --jobs 2")
    expected = saltree.saliency("images/a.png", names["Trained"]())
    np.testing.assert_allclose(Image.open("maps/a.png"), 255 * expected, atol=0.51)


def test_the_guide_leads_from_graphs_to_a_table(run, command):
    pytest.importorskip("torch_geometric")
    text = (EXAMPLES.parent / "docs/guides/graph-learning.md").read_text("utf-8")
    training, module, _ = re.findall(r"^```python\n(.*?)^```", text, re.S | re.M)
    exec(training, {})
    Path("my_gnn.py").write_text(module)
    for name in ("ECSSD", "PASCAL-S"):
        Path(name).mkdir()
        pictures.write_data_set(Path(name), 1)
    shutil.copytree("ECSSD/images", "photos")
    for line in re.findall(r"^saltree (.*)", text, re.M):
        command(line)
    name, max_f, *_ = Path("report/table.csv").read_text().splitlines()[-1].split(",")
    assert name == '"my_gnn:model"'
    assert float(max_f) > 0.9
