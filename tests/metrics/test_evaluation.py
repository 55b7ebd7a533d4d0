"""How scores combine over a data set."""

import pickle
import subprocess
import sys

import numpy as np
import pytest

from saltree.errors import ImageError, SaltreeError
from saltree.metrics import TITLES, Evaluation, score_map

NARROW = np.array([[True, False, False, False]])
WIDE = np.array([[True, True, False, False]])


def test_f_of_means_differs_from_mean_of_f():
    evaluation = Evaluation()
    evaluation.add(NARROW, WIDE)  # precision 1, recall 1/2
    evaluation.add_scores(score_map(WIDE, NARROW))  # precision 1/2, recall 1
    summary = evaluation.summary()
    assert len(evaluation) == 2
    assert summary["max_f"] == pytest.approx((0.65 / 0.8 + 0.65 / 1.15) / 2)
    assert summary["max_f_of_mean_pr"] == pytest.approx(0.75)
    assert summary["otsu_f1_of_mean_pr"] == pytest.approx(0.75)


def test_otsu_f1_weighs_precision_and_recall_alike():
    evaluation = Evaluation()
    evaluation.add(NARROW, WIDE)
    assert evaluation.summary()["otsu_f1_of_mean_pr"] == pytest.approx(2 / 3)


def test_summary_holds_a_plain_float_for_each_title():
    evaluation = Evaluation()
    evaluation.add(NARROW, WIDE)
    summary = evaluation.summary()
    assert list(summary) == [key for key in TITLES if not key.startswith("segment")]
    assert {type(value) for value in summary.values()} == {float}


def test_curve_entry_t_selects_level_t_and_up():
    evaluation = Evaluation()
    evaluation.add(np.arange(256, dtype=np.uint8)[None], np.ones((1, 256), bool))
    np.testing.assert_allclose(evaluation.curves().recall, np.arange(256, 0, -1) / 256)


def test_memory_does_not_grow():
    evaluation, scores = Evaluation(), score_map(NARROW, WIDE)
    size = len(pickle.dumps(evaluation))
    for _ in range(200):
        evaluation.add_scores(scores)
    assert len(pickle.dumps(evaluation)) == size


def test_a_refused_pair_is_not_counted():
    evaluation = Evaluation()
    with pytest.raises(ImageError):
        evaluation.add(NARROW, WIDE.T)
    assert len(evaluation) == 0
    with pytest.raises(SaltreeError, match="no map has been added"):
        evaluation.summary()


def test_import_loads_no_heavy_library():
    # numba itself imports the top level of scipy, to check its version.
    script = (
        "import sys, numba; before = set(sys.modules); import saltree.metrics;"
        "print([m for m in set(sys.modules) - before if m.startswith(('scipy', 'skimage'))])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
