"""Fitting a classifier to a table, and scoring the finished model on the images held out."""

from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from saltree.errors import DatasetError, OptionError
from saltree.image import to_bytes
from saltree.metrics import Evaluation, MapScores, score_map
from saltree.models import Model
from saltree.models.pipeline import Pipeline
from saltree.parallel import Workers
from saltree.training.examples import Example
from saltree.training.table import PURITY, NodeTable

AnyModel = TypeVar("AnyModel", bound=Model)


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

    labels = table.labels_at(purity)
    for label, name in enumerate(("background", "object")):
        if label not in labels:
            raise DatasetError(f"training needs both classes, but the masks make no region {name}")
    clear = labels >= 0
    weights = table.weight[clear] / table.weight[clear].mean()
    prefix, last = "", estimator
    while isinstance(last, pipeline.Pipeline):
        prefix, last = f"{prefix}{last.steps[-1][0]}__", last[-1]
    options = (
        {f"{prefix}sample_weight": weights} if has_fit_parameter(last, "sample_weight") else {}
    )
    rows = table.features if clear.all() else table.features[clear]
    return estimator.fit(rows, labels[clear], **options)


def validated(
    model: AnyModel, n_fitted: int, seed: int, held_out: list[Example], workers: Workers
) -> AnyModel:
    """Return the model with its record of training."""
    record: dict[str, Any] = {"images": n_fitted, "seed": int(seed)}
    evaluation = Evaluation()
    for scores in workers.map_all(partial(_score, model), held_out) if held_out else ():
        if scores is not None:
            evaluation.add_scores(scores)
    if evaluation:
        summary = {key: round(value, 4) for key, value in evaluation.summary().items()}
        record["validation"] = {"images": len(evaluation)} | summary
    return replace(model, training=record)


def _score(model: Model, example: Example) -> MapScores | None:
    assert example.mask is not None
    mask = example.reader(example.mask)
    if mask.counted is not None and not mask.counted.any():
        return None
    return score_map(to_bytes(Pipeline(model, read=example.read).map(example.image)), mask)
