"""A job is sent and received within this process, and compared with a direct call."""

import sys
import textwrap
import threading
import types

import networkx
import numpy as np
import pytest

from saltree.errors import ClusterError
from saltree.parallel.job import Job, ReceivedJob
from saltree.parallel.own_modules import is_own
from saltree.parallel.settings import Settings

# Each defines work(x), whose result depends on GAIN or on helper.GAIN.
PROGRAMS = {
    "attribute": "def work(x): return helper.GAIN * x",
    "function of another module": "def work(x): return helper.scale(x)",
    "import in a function": "def work(x):\n import pack.helper\n return pack.helper.scale(x)",
    "relative import": "def work(x):\n from . import helper as h\n return h.GAIN",
    "optional import": """
        def work(x):
            try:
                import no_such_module
            except ImportError:
                return GAIN
    """,
    "module as an argument": "def get(m): return m.GAIN\ndef work(x): return get(helper)",
    "computed attribute": "def work(x): return getattr(helper, 'gain'.upper())",
    "computed global": "def work(x): return globals()['gain'.upper()]",
    "module and globals are one": "def work(x):\n helper.GAIN += 0.5\n return helper.scale(x)",
    "shared closure": """
        def make():
            n = 0
            def add():
                nonlocal n
                n += GAIN
            def work(x):
                add()
                return n
            return work
        work = make()
    """,
    "lock in a branch not taken": "def work(x): return helper.LOCK if x < 0 else GAIN",
    "caches": """
        @functools.lru_cache(maxsize=4)
        def power(n): return GAIN * power(n - 1) if n else 1
        class Table:
            @functools.cached_property
            def value(self): return power(2)
        def work(x): return Table().value
    """,
    "library decorators": """
        @contextlib.contextmanager
        def gain(): yield GAIN
        @functools.singledispatch
        def kind(x): return 0
        kind.register(int, lambda x: GAIN)
        @np.errstate(all="ignore")
        def work(x):
            with gain() as value: return value + kind(x)
    """,
    "numba": """
        import numba
        @numba.njit(cache=True)
        def inner(x): return x * GAIN + helper.GAIN
        @numba.vectorize
        def each(x): return x + GAIN
        @numba.njit
        def outer(x): return inner(x)
        def work(x): return outer(x) + each(x)
    """,
    "classes": """
        T = typing.TypeVar("T")
        Id = typing.NewType("Id", int)
        class Size(enum.Enum):
            SMALL = 1, 2
            def __init__(self, low, high): self.high = high
        class Pair(typing.NamedTuple):
            a: int
            b: int = 4
        @dataclasses.dataclass(frozen=True, slots=True)
        class Base(typing.Generic[T], abc.ABC):
            id: Id = 1
            more: tuple = dataclasses.field(default_factory=tuple)
            def value(self): return GAIN + self.id
        class Child(Base[int]):
            def value(self): return super().value() + Size.SMALL.high + Pair(1).b
        OBJECTS = {Base(2): Child()}
        def work(x): return OBJECTS[dataclasses.replace(Base(), id=2)].value()
    """,
    "annotations": "def work(x: float): return work.__annotations__['x'], GAIN",
    "registries": """
        NAMES = []
        class Meta(type):
            def __init__(cls, *arguments): NAMES.append(cls.__name__)
        class Base(metaclass=Meta):
            def __init_subclass__(cls): NAMES.append(cls.name)
        class Child(Base):
            name = "child"
        def work(x): return NAMES, Child.name, GAIN
    """,
}
PREAMBLE = """
import abc, contextlib, dataclasses, enum, functools, typing
import numpy as np
from pack import helper
GAIN = 1
"""
HELPER = """
import threading
GAIN, LOCK, TOKEN = 1, threading.Lock(), "a secret"
def scale(x): return GAIN * x
"""


@pytest.fixture
def program(write_module):
    write_module("pack.helper", HELPER)
    return lambda code: write_module("pack.cues", PREAMBLE + textwrap.dedent(code))


def sent(function):
    job = Job(function)

    def call(item):
        data, decode = job.encode(item)
        return decode(ReceivedJob(job.data).run(data))

    return call


@pytest.mark.parametrize("name", PROGRAMS)
def test_code_runs_with_the_state_that_it_had_when_sent(program, name):
    module = program(PROGRAMS[name])
    module.GAIN, module.helper.GAIN = 3, 5
    copy = sent(module.work)
    expected = module.work(2)
    module.GAIN = module.helper.GAIN = -1
    for each in ("pack", "pack.cues", "pack.helper"):
        sys.modules[each] = None  # importing it is an error
    assert copy(2) == expected


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("def work(x): return helper.LOCK.locked()", r"helper.LOCK: .*cannot pickle"),
        ("max = helper.LOCK\ndef work(x): return max", "cues.max"),
        ("def work(x):\n try: return helper.LOCK\n except: return 0", "helper.LOCK"),
        ("def get(m): return vars(m)\ndef work(x): return len(get(helper))", "computed name"),
        (
            "class One:\n def __reduce__(self): return 'ONE'\nONE = One()\ndef work(x): return ONE",
            "mere name",
        ),
        (
            "import numba\n@numba.njit\ndef work(x): return GAIN\nwork(1)\nGAIN = 2",
            "GAIN has changed since numba compiled",
        ),
    ],
)
def test_what_cannot_be_sent_is_named(program, code, cause):
    with pytest.raises(ClusterError, match=cause):
        sent(program(code).work)(1)


def test_items_results_and_errors_keep_their_classes(program):
    module = program("""
        class Box: pass
        class Refusal(Exception): pass
        def work(x):
            if not isinstance(x, Box): raise Refusal
            return x
    """)
    assert type(sent(module.work)(module.Box())) is module.Box
    assert type(sent(lambda x: x)(module.Box())) is module.Box
    with pytest.raises(module.Refusal):
        sent(module.work)(1)


def test_secrets_stay_with_the_caller(program, monkeypatch):
    monkeypatch.setenv("KEY", "a secret")
    module = program("from os import environ\ndef work(x): return environ['KEY'], helper.GAIN")
    assert b"a secret" not in Job(module.work).data


def test_which_modules_are_the_users(write_module, tmp_path):
    record = tmp_path / "code" / "installed-1.dist-info" / "RECORD"
    record.parent.mkdir(parents=True)
    record.write_text("installed.py,,\n")
    assert not any(map(is_own, [sys, threading, np, networkx, sys.modules["saltree"]]))
    assert not is_own(write_module("installed", ""))
    assert is_own(write_module("edited", ""))
    assert is_own(types.ModuleType("__main__"))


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
