import importlib
import os
import subprocess
import sys
import threading

import pytest

from saltree.batch.fingerprint import fingerprint
from saltree.models import Pipeline

CUES = """
import re
from dataclasses import dataclass
from functools import cache, update_wrapper, wraps

import networkx as nx
import numpy as np
import saltree
import user_helpers

GAIN, WORDS, TABLE, PATTERN = 2, {"red", "blue", "green"}, np.arange(3.0), re.compile("a")

@cache
def scale(x):
    return x * 3

def plain(region, power=4):
    import user_late
    total = sum(scale(k) for k in TABLE) + len(WORDS) + len(PATTERN.pattern) + user_late.OFFSET
    return user_helpers.shift(region.area) ** power * GAIN * np.exp(total) + nx.density(nx.Graph())

@dataclass(frozen=True)
class Own(saltree.Cue):
    index: int = 1

    @property
    def name(self):
        return "own"

    def compute(self, regions):
        return regions["lab"][:, self.index] + 5

def closing(value):
    return lambda region: value

class Scaled:
    def __init__(self, function, gain):
        update_wrapper(self, function)
        self.gain = gain

    def __call__(self, region):
        return self.gain * self.__wrapped__(region)

@wraps(saltree.models.soh)
def borrowed(region):
    return 12

cue = saltree.cues.SOH() * borrowed * Scaled(plain, 10) * plain * Own() * closing(6)
"""
SOURCES = {
    "user_cues": CUES,
    "user_helpers": "def shift(x):\n    return x + 7\n",
    "user_late": "OFFSET = 8\n",
}


@pytest.fixture
def digest(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def of_edited(old="", new=""):
        for name, source in SOURCES.items():
            (tmp_path / f"{name}.py").write_text(source.replace(old, new))
        importlib.invalidate_caches()
        try:
            return fingerprint(importlib.import_module("user_cues").cue)
        finally:
            for name in SOURCES:
                sys.modules.pop(name, None)

    return of_edited


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("= 2,", "= 1,"),
        ('"blue"', '"teal"'),
        ("arange(3.0)", "arange(4.0)"),
        ('compile("a")', 'compile("b")'),
        ("x * 3", "x / 3"),
        ("power=4", "power=5"),
        ("np.exp", "np.log"),
        ("int = 1", "int = 2"),
        ("+ 5", "+ 0"),
        ("closing(6)", "closing(7)"),
        ("plain, 10", "plain, 11"),
        ("return 12", "return 13"),
        ("x + 7", "x + 1"),
        ("OFFSET = 8", "OFFSET = 9"),
        ("SOH()", "SOH(sigma2=1)"),
    ],
)
def test_any_edit_of_the_users_code_shows(digest, old, new):
    assert digest() == digest("\ndef plain", "\n# a comment\ndef plain") != digest(old, new)


def test_another_process_agrees(digest, tmp_path):
    expected = digest()
    code = "import user_cues, saltree.batch.fingerprint as f; print(f.fingerprint(user_cues.cue))"
    found = subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": "7"}
    )
    assert found.decode().strip() == expected


def test_using_a_model_does_not_change_it(scene):
    pipeline = Pipeline.of("boosted")
    before = fingerprint(pipeline)
    pipeline(scene)
    assert fingerprint(pipeline) == before != fingerprint(Pipeline.of("boosted", fusion="mean"))


def test_what_cannot_be_read_never_counts_as_unchanged():
    lock = threading.Lock()
    assert fingerprint(lock) != fingerprint(lock)
