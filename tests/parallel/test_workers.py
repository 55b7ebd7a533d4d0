import os
import threading

import pytest

from saltree.errors import DatasetError, OptionError
from saltree.parallel import Failure, Workers


def test_a_death_or_an_error_costs_only_its_item(tmp_path):
    def work(item):
        is_first_try = not (tmp_path / str(item)).exists()
        (tmp_path / str(item)).touch()
        if item == 7 or (item == 45 and is_first_try):
            os._exit(1)
        return 1 / (item - 3)

    results = list(Workers(2).map(work, range(60)))
    failed = {result.item: result.message for result in results if isinstance(result, Failure)}
    assert list(failed) == [3, 7]
    assert "ZeroDivisionError" in failed[3]
    assert "worker died" in failed[7]
    assert results[8:] == [1 / (item - 3) for item in range(8, 60)]


def test_work_runs_only_a_bounded_way_ahead_of_its_reader(tmp_path):
    results = Workers(2).map(lambda item: (tmp_path / str(item)).touch(), range(5000))
    next(results)
    results.close()
    assert len(list(tmp_path.iterdir())) <= 33


def test_a_wrong_option_ends_the_run():
    def work(item):
        raise OptionError("the same for all")

    with pytest.raises(OptionError, match="the same for all"):
        list(Workers(2).map(work, range(100)))


def test_code_that_cannot_be_sent_gets_the_remedy():
    lock = threading.Lock()
    with pytest.raises(OptionError, match="use jobs=1"):
        list(Workers(2).map(lambda item: lock.locked(), range(2)))


def test_a_data_set_with_failures_does_not_pass_for_whole():
    with pytest.raises(DatasetError, match=r"1 file\(s\) failed: 0: ZeroDivision"):
        list(Workers(1).map_all(lambda item: 1 / item, range(3)))


def test_a_terminal_gets_a_bar(monkeypatch, capsys):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    assert list(Workers(1, progress=True).map(abs, range(3))) == [0, 1, 2]
    assert "3/3" in capsys.readouterr().err


def test_a_program_without_a_console_runs(monkeypatch):
    monkeypatch.setattr("sys.stderr", None)
    assert list(Workers(1, progress=True).map(abs, range(3))) == [0, 1, 2]


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr("saltree.parallel.workers.cores", lambda: 2)


def test_by_default_the_items_that_workers_cannot_do_are_done_here(two_cores, write_module):
    write_module("late", "STEP = 1").STEP = 2
    results = Workers().map(lambda k: k * (__import__("late").STEP if k > 40 else 2), range(64))
    assert list(results) == list(range(0, 128, 2))


def test_local_workers_have_the_callers_environment(monkeypatch):
    monkeypatch.setenv("CUE_GAIN", "3")
    assert list(Workers(2).map(lambda _: os.environ["CUE_GAIN"], range(2))) == ["3", "3"]
