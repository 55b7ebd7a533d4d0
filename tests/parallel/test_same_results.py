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
        return curve(region.lab[CHANNEL] + my_settings.OFFSET) / 1e4

    color = saltree.cue(score)
"""


@pytest.fixture
def cues(where, write_module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pictures.write_data_set(tmp_path, 3)
    write_module("my_settings", "OFFSET = 0")
    return write_module("my_cues", CUES)


def maps(cue, folder, **where):
    plan_maps("images", folder, model=cue).run(**where)
    return contents(folder)


def test_changed_state_and_an_edited_file(cues, where, write_module):
    as_imported = maps(cues.color, "first", jobs=1)
    cues.CHANNEL, cues.Curve.power, cues.my_settings.OFFSET = 1, 2, 7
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
    Image.fromarray(pictures.scene()[0]).save("images/large.bmp")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    here, there = (
        [str(r) for r in plan_maps("images", to, model=cues.color).results(**how) if is_failure(r)]
        for to, how in [("here", {"jobs": 1}), ("there", where)]
    )
    assert here == there
    assert any("large.bmp" in message for message in there)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", None)
    assert list(Workers(**where).map(lambda _: Image.MAX_IMAGE_PIXELS, range(2))) == [None, None]


def is_failure(result):
    return isinstance(result, Failure)


def test_relative_paths_are_the_callers(cues, where):
    Path("gain.txt").write_text("3")
    results = Workers(**where).map(
        lambda path: (float(np.loadtxt(path)), str(path)), [Path("gain.txt")] * 2
    )
    assert list(results) == [(3, "gain.txt")] * 2


def test_a_module_is_never_read_afresh(cues, where):
    def work(item):
        try:
            return importlib.import_module("my_cues").CHANNEL
        except Exception:
            return "hidden"

    with pytest.raises(ClusterError, match="import your module my_cues"):
        list(Workers(**where).map(work, range(2)))


def test_workers_tell_in_which_pictures_they_find_nothing(where, tmp_path):
    images, _ = pictures.write_data_set(tmp_path, 3)
    Image.new("RGB", (20, 20), "gray").save(images / "b.png")
    plan = plan_maps(images, tmp_path / "maps", model="soh")
    for _ in range(2):
        assert [each.is_empty for each in plan.run(**where)] == [False, True, False]
