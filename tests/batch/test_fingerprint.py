"""A result counts as up to date only if nothing that it depends on can have changed."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import saltree
from saltree._internal.files import source_digest
from saltree.batch import plan_graphs, plan_maps
from saltree.batch.plan import fingerprint
from saltree.errors import OptionError
from saltree.models import get_model

pytestmark = pytest.mark.usefixtures("data")


@saltree.cue
def from_a_file(region):
    return region.lab[int(Path("channel.txt").read_text())]


def n_new(plan, **how):
    return sum(result.is_new for result in plan.run(**how))


def test_results_of_a_users_code_are_made_anew_unless_kept():
    plan, maps = plan_maps("images", "maps", model=from_a_file), []
    for channel in "01":
        Path("channel.txt").write_text(channel)
        assert n_new(plan) == 3
        maps.append(np.asarray(Image.open("maps/a.png")))
    assert not np.array_equal(*maps)
    assert n_new(plan, keep=True) == 0
    assert n_new(plan_maps("images", "maps", model=from_a_file * 2), keep=True) == 3
    with pytest.raises(OptionError, match="not both"):
        plan.run(keep=True, redo=True)


def test_a_graphs_further_cues_count_too():
    Path("channel.txt").write_text("0")
    for cue, again in ((saltree.cues.SOH(), 0), (from_a_file, 3)):
        plan = plan_graphs("images", "graphs", model="none", cues={"mine": cue})
        assert (n_new(plan), n_new(plan)) == (3, again)


def test_every_setting_and_weight_counts():
    boosted, linear = get_model("boosted"), get_model("logistic")
    saltree.save_model(linear, "same.json")
    Path("other.json").write_text(Path("same.json").read_text().replace('"bias":-8', '"bias":-7'))
    models = [boosted, boosted.replace(inclusion=1), boosted.replace(n_regions=9), linear]
    models += [boosted.replace(sharpness=1), get_model("other.json"), get_model("soh")]
    prints = set(map(fingerprint, models))
    assert len(prints) == len(models)
    assert fingerprint(get_model("same.json")) in prints
    assert not any(each.has_own_code for each in prints)


@pytest.mark.parametrize(
    "options",
    [
        {"cost": lambda a, b, boundary: 1},
        {"hierarchy": "ucm", "contours": "a.png"},
        {"distance": max},
    ],
)
def test_code_and_files_in_any_option_are_the_users(options):
    assert fingerprint(get_model("soh").replace(**options)).has_own_code


def test_the_weights_of_a_cue_are_part_of_saltrees_digest(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    copy = shutil.copytree(Path(saltree.__file__).parent / "cues", tmp_path / "a", ignore=ignored)
    changed = shutil.copytree(copy, tmp_path / "b")
    (changed / "objectness.json").write_text("{}")
    assert source_digest(copy) != source_digest(changed)
