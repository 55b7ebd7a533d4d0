"""A real scheduler and two worker processes, on loopback."""

import os
import shutil
import signal
import sys
from pathlib import Path

import pytest

import saltree
from saltree.batch import plan_maps
from saltree.cli import main
from saltree.errors import ClusterError
from saltree.parallel import Workers
from tests import pictures

distributed = pytest.importorskip("distributed")
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 100}


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(autouse=True)
def data(client, tmp_path, monkeypatch):
    client.wait_for_workers(2)
    monkeypatch.chdir(tmp_path)  # not the workers' folder
    pictures.write_data_set(tmp_path, 6)


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


@pytest.mark.parametrize(
    "line",
    [
        "run images -o {}",
        "graph images -o {} --masks masks --model soh",
        "eval masks --images images --model soh --model hp -o {}",
        "train images masks -o {}/model.json",
    ],
)
def test_a_command_writes_the_same_files_as_on_one_machine(client, line):
    for folder, where in (
        ("here", "--jobs 1"),
        ("there", f"--scheduler {client.scheduler.address}"),
    ):
        with pytest.raises(SystemExit, match="0"):
            main(f"{line.format(folder)} {where}".split())
    assert contents("here") == contents("there") != {}


def test_a_killed_worker_costs_nothing(client):
    for copy in range(8):
        shutil.copytree("images", f"many/{copy}")
    plan_maps("many", "here", model="soh").run(jobs=1)
    victim, _ = client.run(os.getpid).values()
    results = plan_maps("many", "there", model="soh").results(scheduler=client)
    next(results)
    os.kill(victim, signal.SIGKILL)
    assert [result.source for result in results] == sorted(Path("many").rglob("*.png"))[1:]
    assert contents("here") == contents("there")


def test_an_item_that_kills_every_worker_fails_alone(client):
    results = list(Workers(None, client).map(lambda k: os._exit(1) if k == 2 else k, range(5)))
    assert "worker died" in results.pop(2).message
    assert results == [0, 1, 3, 4]


def test_code_that_the_workers_lack_is_named(client, tmp_path, monkeypatch):
    Path("only_here.py").write_text("def method(image):\n    return image\n")
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])
    with pytest.raises(ClusterError, match=r"cannot import your code.*only_here"):
        saltree.compare("images", "masks", __import__("only_here").method, scheduler=client)


def test_another_saltree_on_the_workers_is_refused(client, monkeypatch):
    monkeypatch.setattr("saltree.parallel.pools.source_digest", lambda: "another")
    with pytest.raises(ClusterError, match="another version"):
        plan_maps("images", "maps").run(scheduler=client)


@pytest.mark.parametrize(("loss", "cause"), [("workers", "has no workers"), ("all", "lost the")])
def test_losing_the_cluster_ends_the_run_with_the_cause(monkeypatch, loss, cause):
    with distributed.LocalCluster(n_workers=1, processes=False, protocol="tcp", **LOOPBACK) as own:
        results = Workers(None, own.scheduler_address).map(abs, range(10_000))
        next(results)
        monkeypatch.setattr("saltree.parallel.pools._PATIENCE", 0.5)
        own.scale(0) if loss == "workers" else own.close()
        with pytest.raises(ClusterError, match=cause):
            list(results)
