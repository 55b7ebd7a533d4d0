"""One process, local workers and Dask give the same bytes."""

import importlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import saltree
from saltree.batch import Failure, plan_maps
from saltree.errors import ClusterError
from saltree.parallel import Workers
from tests import pictures
from tests.parallel.conftest import contents

CUES = """
    import threading

    import numpy as np

    import my_settings
    import saltree

    CHANNEL = 0
    LOCK = threading.Lock()

    class Curve:
        power = 1

        def __call__(self, value):
            return abs(value) ** self.power

    curve = Curve()

    def score(region):
        from my_late import SHIFT

        return curve(region.lab[CHANNEL] + my_settings.OFFSET + SHIFT) / 1e4

    color = saltree.cue(score)
"""


@pytest.fixture
def cues(where, write_module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pictures.write_data_set(tmp_path, 3)
    write_module("my_settings", "OFFSET = 0")
    write_module("my_late", "SHIFT = 0", load=False)
    return write_module("my_cues", CUES)


def maps(cue, folder, **where):
    plan_maps("images", folder, model=cue).run(**where)
    return contents(folder)


def test_changed_state_and_an_edited_file(cues, where, write_module):
    as_imported = maps(cues.color, "first", jobs=1)
    cues.CHANNEL, cues.Curve.power, cues.my_settings.OFFSET = 1, 2, 7
    importlib.import_module("my_late").SHIFT = 11
    write_module("my_cues", CUES.replace("abs(value)", "abs(value - 50)"))
    assert maps(cues.color, "there", **where) == maps(cues.color, "here", jobs=1) != as_imported
    here, there = (
        saltree.compare("images", "masks", cues.color, report=report, **how)
        for report, how in [("report-here", {"jobs": 1}), ("report-there", where)]
    )
    assert str(here) == str(there)
    assert contents("report-here") == contents("report-there") != {}


def test_a_file_edited_between_two_runs(cues, where, write_module):
    before = maps(cues.color, "before", **where)
    importlib.reload(write_module("my_cues", CUES.replace("CHANNEL = 0", "CHANNEL = 2")))
    assert maps(cues.color, "there", **where) == maps(cues.color, "here", jobs=1) != before


def test_the_pixel_limit_is_the_callers(cues, where, monkeypatch):
    Image.fromarray(pictures.scene()[0]).save("images/large.tif")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    here, there = (
        [str(r) for r in plan_maps("images", to, model=cues.color).results(**how) if is_failure(r)]
        for to, how in [("here", {"jobs": 1}), ("there", where)]
    )
    assert here == there
    assert any("large.tif" in message for message in there)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", None)
    assert list(Workers(**where).map(lambda _: Image.MAX_IMAGE_PIXELS, range(2))) == [None, None]


def is_failure(result):
    return isinstance(result, Failure)


def test_relative_paths_and_numpys_error_state(cues, where):
    Path("gain.txt").write_text("3")

    def work(path):
        return float(np.loadtxt("gain.txt")), str(path), np.geterr()["divide"]

    with np.errstate(divide="raise"):
        results = list(Workers(**where).map(work, [Path("a"), Path("b")]))
    assert results == [(3, "a", "raise"), (3, "b", "raise")]


def test_a_module_loaded_by_name_is_not_read_afresh(cues, where):
    cue = saltree.cue(lambda region: region.lab[importlib.import_module("my_cues").CHANNEL])
    with pytest.raises(ClusterError, match="my_cues: your code loads it without an import"):
        maps(cue, "there", **where)
    assert not contents("there")
