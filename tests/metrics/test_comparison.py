import numpy as np
import pytest
from scipy.stats import bootstrap

from saltree.metrics import Comparison, Evaluation, score_map
from saltree.metrics.evaluation import as_row
from tests import pictures

MASK = pictures.scene((12, 12))[1]


def scores(seed, blur):
    """Images differ much more than the methods do, as in real data sets."""
    difficulty = np.linspace(0.2, 0.75, 40) + blur
    noise = np.random.default_rng(seed).random((40, *MASK.shape))
    return [score_map((1 - d) * MASK + d * n, MASK) for d, n in zip(difficulty, noise, strict=True)]


def comparison_of(**methods):
    rows = {name: np.array(list(map(as_row, each))) for name, each in methods.items()}
    return Comparison([str(k) for k in range(len(rows["old"]))], rows)


@pytest.mark.parametrize("key", ["mae", "max_f", "otsu_f1_of_mean_pr"])
def test_intervals_agree_with_scipys_bootstrap_of_the_evaluation(key):
    old, new = scores(0, 0.03), scores(1, 0)

    def difference(chosen):
        a, b = Evaluation(), Evaluation()
        for k in chosen:
            a.add_scores(new[k])
            b.add_scores(old[k])
        return a.summary()[key] - b.summary()[key]

    expected = bootstrap(
        [np.arange(40)], difference, n_resamples=1000, method="percentile", random_state=0
    ).confidence_interval
    found = comparison_of(old=old, new=new).difference("new")[key]
    assert found.value == pytest.approx(difference(range(40)))
    assert (found.low, found.high) == pytest.approx(expected, abs=0.1 * np.ptp(expected))


def test_verdicts():
    old, new = scores(0, 0.03), scores(1, 0)
    comparison = comparison_of(old=old, new=new, twin=scores(2, 0.03))
    assert {comparison.difference("new")[key].verdict for key in ("mae", "s_measure")} == {"better"}
    assert comparison.difference("old", "new")["mae"].verdict == "worse"
    assert comparison.difference("twin")["mae"].verdict == "unclear"
    assert comparison_of(old=old[:3], new=new[:3]).difference("new")["mae"].verdict == "unclear"


def test_the_worst_come_first():
    old = scores(0, 0)
    comparison = comparison_of(old=old)
    assert comparison.worst("old", 1) == [str(np.argmin([each.s_measure for each in old]))]
    assert comparison.worst("old", 1, by="mae") == [str(np.argmax([each.mae for each in old]))]
