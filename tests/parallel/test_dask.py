"""A real scheduler and two worker processes, on loopback."""

import os
import pickle
import shutil
import signal
import time
from pathlib import Path

import pytest
from PIL import Image

from saltree.batch import plan_maps
from saltree.cli import main
from saltree.errors import ClusterError
from saltree.parallel import Workers
from saltree.parallel.job import dumps
from tests import pictures
from tests.parallel.conftest import LOOPBACK, contents

distributed = pytest.importorskip("distributed")


@pytest.fixture(autouse=True)
def data(client, tmp_path, monkeypatch):
    client.wait_for_workers(2, timeout=120)
    monkeypatch.chdir(tmp_path)  # not the workers' folder
    pictures.write_data_set(tmp_path, 6)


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
    def work(k):
        if k == 2:
            time.sleep(1)  # Dask gives a worker up for good if it dies while it is starting
            os._exit(1)
        return k

    results = list(Workers(None, client).map(work, range(5)))
    assert "worker died" in results.pop(2).message
    assert results == [0, 1, 3, 4]


def test_another_saltree_on_the_workers_is_refused(client, monkeypatch):
    monkeypatch.setattr("saltree.parallel.job.source_digest", lambda: "another")
    with pytest.raises(ClusterError, match="another version"):
        plan_maps("images", "maps").run(scheduler=client)


@pytest.mark.parametrize(("loss", "cause"), [("workers", "has no workers"), ("all", "lost the")])
def test_losing_the_cluster_ends_the_run_with_the_cause(monkeypatch, loss, cause):
    with distributed.LocalCluster(n_workers=1, processes=False, protocol="tcp", **LOOPBACK) as own:
        results = Workers(None, own.scheduler_address).map(abs, range(10_000))
        next(results)
        monkeypatch.setattr("saltree.parallel.pools._TIMEOUT_SECONDS", 0.5)
        own.scale(0) if loss == "workers" else own.close()
        with pytest.raises(ClusterError, match=cause):
            list(results)


def test_a_later_job_finds_nothing_of_an_earlier_one(client, write_module):
    code = "SEEN = []\ndef count(_):\n    SEEN.append(1)\n    return len(SEEN)"
    count = write_module("counter", code).count
    for _ in range(3):
        assert list(Workers(None, client).map(count, [0])) == [1]
    assert not any(client.run(lambda: "counter" in __import__("sys").modules).values())


def test_concurrent_jobs_keep_their_own_state(client, write_module):
    code = "import time\nclass Gain: value = 1\ndef work(_): return time.sleep(0.01) or Gain.value"
    module = write_module("gains", code)
    first = Workers(None, client).map(module.work, range(100))
    assert next(first) == 1
    module.Gain.value = 2
    assert set(Workers(None, client).map(module.work, range(10))) == {2}
    assert set(first) == {1}


def test_workers_get_their_own_settings_back(client, monkeypatch):
    def settings():
        return Path.cwd(), Image.MAX_IMAGE_PIXELS

    before = client.run(settings)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 7)
    assert set(Workers(None, client).map(lambda _: settings(), range(6))) == {(Path.cwd(), 7)}
    assert client.run(settings) == before


def test_the_environment_stays_with_the_caller(client, monkeypatch):
    monkeypatch.setenv("KEY", "a secret")
    assert list(Workers(None, client).map(lambda _: os.environ.get("KEY"), [0])) == [None]


def test_a_path_stays_the_callers_where_the_working_folder_is_missing(tmp_path, monkeypatch):
    (tmp_path / "gone").mkdir()
    monkeypatch.chdir(tmp_path / "gone")
    packed = dumps(Path("../maps"))
    monkeypatch.chdir("/")
    (tmp_path / "gone").rmdir()
    assert pickle.loads(packed) == tmp_path / "maps"
