"""What travels to a worker, compared with a direct call."""

import textwrap
import threading

import cloudpickle
import pytest

from saltree.errors import ClusterError
from saltree.parallel import Workers
from saltree.parallel.job import Job, Settings, own_modules

PREAMBLE = """
import dataclasses, functools, threading
import numba, saltree
from pack import helper
GAIN, LOCK = 1, threading.Lock()
"""
# Each defines work(x), whose result depends on GAIN or on helper.GAIN.
SENT = {
    "attribute of a module": "def work(x): return helper.GAIN * x",
    "function of a module": "def work(x): return helper.scale(x)",
    "numba": "@numba.njit\ndef scale(x): return x * GAIN\ndef work(x): return scale(x)",
    "fusion": """
        @dataclasses.dataclass(frozen=True, kw_only=True)
        class Mine(saltree.models.OwnScore):
            name = "mine"
            def fuse(self, regions, scores): return scores**GAIN
        def work(x):
            return saltree.saliency(saltree.demo_photo()[::20, ::20], "soh", fusion=Mine()).sum()
    """,
}
NOT_SENT = {
    "lock": "def work(x): return LOCK.locked() + GAIN",
    "import in a function": "def work(x):\n from . import helper\n return helper.GAIN",
    "computed name": "def work(x): return globals().get('gain'.upper(), 0)",
    "cache": "@functools.cache\ndef gain(): return GAIN\ndef work(x): return gain()",
}


@pytest.fixture
def changed(write_module):
    """Import a program, and then change its state."""

    def program(code):
        write_module("pack.__init__", "", load=False)
        write_module("pack.helper", "GAIN = 1\ndef scale(x): return GAIN * x")
        module = write_module("pack.cues", PREAMBLE + textwrap.dedent(code))
        module.GAIN, module.helper.GAIN = 3, 5
        return module.work

    return program


@pytest.mark.parametrize("name", SENT)
def test_code_runs_with_the_callers_state(changed, client, name):
    work = changed(SENT[name])
    assert list(Workers(scheduler=client).map(work, [2, 3])) == [work(2), work(3)]


@pytest.mark.parametrize("name", NOT_SENT)
def test_other_code_runs_here_unless_workers_were_asked_for(changed, name, caplog, monkeypatch):
    monkeypatch.setattr("saltree.parallel.workers.cores", lambda: 2)
    work = changed(NOT_SENT[name])
    assert list(Workers().map(work, range(40))) == [work(0)] * 40
    assert "using one process" in caplog.text
    with pytest.raises(ClusterError, match="cannot send your code"):
        list(Workers(jobs=2).map(work, range(2)))


def test_only_the_users_modules_travel_and_cloudpickle_is_left_as_it_was(changed):
    before = cloudpickle.list_registry_pickle_by_value()
    Job(changed(SENT["numba"]))
    assert cloudpickle.list_registry_pickle_by_value() == before
    packages = {name.partition(".")[0] for name in own_modules()}
    assert "pack" in packages
    assert packages.isdisjoint({"saltree", "numpy", "numba", "json", "pytest"})


def test_threads_that_need_other_settings_take_turns():
    seen = []

    def work(limit):
        for _ in range(50):
            with Settings(None, limit, False).applied():
                threading.Event().wait(1e-4)
                seen.append(Settings.current().pixel_limit == limit)

    before = Settings.current()
    threads = [threading.Thread(target=work, args=(limit,)) for limit in (1, 1, 2)]
    [each.start() for each in threads]
    [each.join() for each in threads]
    assert seen == [True] * 150
    assert Settings.current() == before
