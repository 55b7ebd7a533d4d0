"""The estimate of how right a map is, and the pictures that a run is unsure of."""

from pathlib import Path

import numpy as np
import pytest

import saltree
from saltree.batch import plan_maps
from saltree.models import Model, OwnScore

#: A trained model in small: its probabilities are the attribute "chance".
BY_CHANCE = Model(cue="chance", fusion=OwnScore(stretch=False), attribute="probability")


@pytest.fixture(scope="module")
def photo():
    return saltree.demo_photo()[::4, ::4].copy()


def with_chances(h, chances):
    h = h.copy()
    saltree.Regions(h).write("chance", np.resize(chances, len(h)))
    return BY_CHANCE(h)


def of_pixels(saliency):
    marked = saliency > 0.5
    return saliency[marked].sum() / np.where(marked, 1, saliency).sum()


@pytest.mark.parametrize("seed", range(3))
def test_it_is_the_iou_over_many_objects_that_are_drawn_by_the_chances(photo, seed):
    rng = np.random.default_rng(seed)
    h = with_chances(saltree.bpt(photo, 100), rng.beta(0.3, 0.6, 199))
    area, chance = np.array([(h.nodes[n]["area"], h.nodes[n]["chance"]) for n in h.leaves]).T
    drawn, marked = rng.random((2000, len(area))) < chance, chance > 0.5
    pooled = np.sum((drawn & marked) @ area) / np.sum((drawn | marked) @ area)
    assert h.graph["expected_iou"] == pytest.approx(pooled, abs=0.01)


@pytest.mark.parametrize("model", ["compact", "logistic", "hp", lambda h: saltree.models.soh(h)])
def test_every_map_has_one_that_is_saved(photo, model, tmp_path):
    saliency, h = saltree.saliency(photo, model, return_graph=True)
    saltree.save(h, tmp_path / "h.saltree")
    saved = saltree.load(tmp_path / "h.saltree").graph["expected_iou"]
    assert saved == pytest.approx(of_pixels(saliency), abs=1e-4)


def test_it_follows_a_correction_and_goes_with_its_map(photo):
    h = saltree.models.soh(saltree.bpt(photo, 30))
    corrected = saltree.correct(h, foreground=[(5, 5), (90, 5)])
    assert h.graph["expected_iou"] == pytest.approx(of_pixels(corrected), abs=1e-4)
    assert "expected_iou" not in h.prune(5).graph
    saltree.fuse(h, "area")
    assert "expected_iou" not in h.graph


def test_a_run_names_the_unsure_also_when_it_is_continued(photo, tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    h = saltree.bpt(photo, 10)
    for name, chance in {"a": 0.0, "b": 0.6, "c": 0.95}.items():
        saltree.save(with_chances(h, [chance, 0]), f"in/{name}.saltree")
    saltree.save(saltree.models.soh(h), "in/d.saltree")  # its scores are no probabilities
    for is_new in (True, False):
        caplog.clear()
        results = plan_maps("in", "maps").run(jobs=1)
        assert [each.is_new for each in results] == [is_new] * 4
        assert [each.expected_iou for each in results[:3]] == [0, 0.6, 0.95]
        assert results[3].expected_iou < 0.8
        assert [each.is_unsure for each in results] == [False, True, False, False]
        assert caplog.messages[1:] == [f"Unsure of 1 picture(s):\n  {Path('in/b.saltree')}"]


@pytest.mark.parametrize("name", ["saliency", "other"])
def test_it_goes_when_a_step_writes_another_map(photo, name):
    scored = saltree.models.soh(saltree.bpt(photo, 10))
    for step, values in [
        (saltree.pool, photo[..., 0] / 255),
        (saltree.score, np.full(19, 0.5)),
        (saltree.lift, np.full(10, 0.5)),
        (saltree.infer, 0.5),
    ]:
        step(h := scored.copy(), values, name=name)
        assert ("expected_iou" in h.graph) == (name == "other")
    joint = saltree.join([scored, scored])
    before = joint.copy()
    saltree.infer(joint, 0.5, name)
    assert ["expected_iou" in h.graph for h in saltree.split(joint)] == [name == "other"] * 2
    assert "expected_iou" in saltree.split(before)[0].graph
