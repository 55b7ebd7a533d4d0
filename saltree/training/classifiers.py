"""Fitting classifiers to a table, and making a cue of one."""

import warnings
from typing import Any

from saltree.cues import Cue
from saltree.cues.layer import may_read_layers
from saltree.errors import DatasetError, OptionError
from saltree.models import Learned
from saltree.models.learned.classifiers import Stored, as_stored
from saltree.training.table import PURITY, NodeTable, labels_at


def seeded_copy(classifier: Any, seed: int) -> Any:
    """Return an unfitted copy of a user's classifier, in which no step is left to chance."""
    from sklearn.base import BaseEstimator, clone, is_classifier

    scores = hasattr(classifier, "predict_proba") or hasattr(classifier, "decision_function")
    if not (isinstance(classifier, BaseEstimator) and is_classifier(classifier) and scores):
        raise OptionError(
            f"expected a scikit-learn classifier that gives scores; got {classifier!r}"
        )
    settings = classifier.get_params().items()
    unseeded = [name for name, value in settings if name.endswith("random_state") and value is None]
    return clone(classifier).set_params(**dict.fromkeys(unseeded, seed))


def fit(estimator: Any, table: NodeTable, purity: float = PURITY) -> Any:
    """Fit a scikit-learn classifier to the rows of a table that are pure enough of one class."""
    from sklearn import pipeline
    from sklearn.utils.validation import has_fit_parameter

    labels = labels_at(table.share, purity)
    for label, name in enumerate(("background", "object")):
        if label not in labels:
            raise DatasetError(f"training needs both classes, but the masks make no region {name}")
    clear = labels >= 0
    weights = table.weight[clear] / table.weight[clear].mean()
    prefix, last = "", estimator
    while isinstance(last, pipeline.Pipeline):
        prefix, last = f"{prefix}{last.steps[-1][0]}__", last[-1]
    takes_weights = has_fit_parameter(last, "sample_weight")
    options = {f"{prefix}sample_weight": weights} if takes_weights else {}
    rows = table.features if clear.all() else table.features[clear]
    return estimator.fit(rows, labels[clear], **options)


def fit_trees(table: NodeTable, n_trees: int, n_leaves: int, seed: int) -> Stored:
    from sklearn.ensemble import HistGradientBoostingClassifier

    booster = HistGradientBoostingClassifier(
        max_iter=n_trees,
        learning_rate=0.06,
        max_depth=8,
        max_leaf_nodes=n_leaves,
        min_samples_leaf=300,
        max_features=0.3,
        max_bins=127,
        early_stopping=False,
        random_state=seed,
    )
    return as_stored(fit(booster, table, purity=0.5))


def fit_network(table: NodeTable, seed: int) -> Stored:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    network = MLPClassifier(
        (128,),
        alpha=0.05,
        batch_size=min(512, len(table.share)),
        warm_start=True,
        random_state=seed,
    )
    pipeline = make_pipeline(StandardScaler(), network)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for rate, epochs in ((1e-3, 4), (2e-4, 2), (3e-5, 1)):
            network.set_params(learning_rate_init=rate, max_iter=epochs)
            fit(pipeline, table, purity=0.5)
    return as_stored(pipeline)


def learned_cue(
    features: Cue, fitted: Any, table: NodeTable, size: int | None, sharpness: float = 1.0
) -> Learned:
    """Return a fitted classifier as a cue that knows the table it has learned from."""
    ranges = zip(table.features.min(0).tolist(), table.features.max(0).tolist(), strict=True)
    kept = tuple(ranges) if may_read_layers(features) else None
    return Learned(features, fitted, sharpness, tuple(table.columns), size, kept)
