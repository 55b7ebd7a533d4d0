import json

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from saltree.errors import FormatError
from saltree.models.learned.classifiers import from_data, log_odds, to_data

ROWS = (np.random.default_rng(0).normal(5, 3, (700, 4)).round(1)).astype(np.float32)
LABELS = np.sin(ROWS[:, 0]) + ROWS[:, 1] > ROWS[:, 2]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "classifier",
    [
        LogisticRegression(),
        HistGradientBoostingClassifier(max_iter=30),
        make_pipeline(StandardScaler(), MLPClassifier((5,), max_iter=20, random_state=0)),
    ],
)
def test_stored_classifiers_predict_as_scikit_learn_does(classifier):
    classifier.fit(ROWS[:500], LABELS[:500])
    stored = from_data(json.loads(json.dumps(to_data(classifier))))
    # Probabilities near 1 have too few digits to give larger odds back.
    ours, theirs = (log_odds(each, ROWS).clip(-20, 20) for each in (stored, classifier))
    np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_a_deeper_network_is_refused():
    network = MLPClassifier((2, 2), tol=1, n_iter_no_change=1).fit(ROWS, LABELS)
    with pytest.raises(FormatError, match="MLPClassifier cannot be stored"):
        to_data(network)


@pytest.mark.parametrize(
    "change", [{"skip": [3, 0, 0]}, {"feature": [2, -1, -1]}, {"value": [0.0]}]
)
def test_trees_that_would_read_out_of_bounds_are_refused(change):
    stump = {
        "kind": "forest",
        "n_features": 2,
        "bias": 1.0,
        "feature": [1, -1, -1],
        "value": [0.5, -2, 3],
        "skip": [2, 0, 0],
    }
    assert from_data(stump).decision_function(np.eye(2)).tolist() == [-1, 4]
    with pytest.raises(ValueError, match="not well formed"):
        from_data(stump | change)
