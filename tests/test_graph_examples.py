"""The examples on joint graphs and graph learning run as they stand."""

import re
import runpy
from pathlib import Path

import pytest

import saltree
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


def test_the_network_finds_the_object_in_graphs_that_it_never_saw(run):
    pytest.importorskip("torch_geometric")
    saltree.batch.plan_graphs("images", "graphs", masks="masks", model="soh").run()
    names, printed = run("train_gnn", "graphs", "masks")
    assert "gnn minus soh" in printed
    assert names["comparison"].summary("gnn")["max_f"] > 0.9
    trained = {Path(data.path).stem for data in names["training"]}
    assert trained == set("abcdef") - set(names["comparison"].images) == set("bcef")
