"""Fitted classifiers as plain data, which predict without scikit-learn.

Each has only arrays for fields, and `n_features` and `decision_function` (the log odds).
"""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from saltree._internal.numerics import one_thread
from saltree._internal.parts import Arrays
from saltree._internal.types import Array, Floats
from saltree.errors import FormatError
from saltree.models.learned.forest import Forest


@dataclass(frozen=True, eq=False)
class Linear(Arrays):
    weights: Floats
    bias: Floats

    def __post_init__(self) -> None:
        if self.weights.ndim != 1 or self.bias.ndim != 0:
            raise ValueError("a linear classifier has a list of weights and one bias")

    @property
    def n_features(self) -> int:
        return len(self.weights)

    def decision_function(self, features: Floats) -> Floats:
        odds: Floats = (features * self.weights).sum(axis=1) + self.bias
        return odds


@dataclass(frozen=True, eq=False)
class Perceptron(Arrays):
    """One hidden layer of rectified units."""

    weights: Floats
    bias: Floats
    output_weights: Floats
    output_bias: Floats

    def __post_init__(self) -> None:
        hidden = self.weights.shape[1:]
        if len(hidden) != 1 or not hidden == self.bias.shape == self.output_weights.shape:
            raise ValueError("the perceptron's weights do not fit together")

    @property
    def n_features(self) -> int:
        return len(self.weights)

    @cached_property
    def _single(self) -> Floats:
        return self.weights.astype(np.float32)

    def decision_function(self, features: Floats) -> Floats:
        with one_thread("numpy"):
            hidden = np.maximum(np.asarray(features, np.float32) @ self._single + self.bias, 0)
            odds: Floats = hidden @ self.output_weights + self.output_bias
        return odds


Stored = Linear | Perceptron | Forest
_KINDS: dict[str, Any] = {"linear": Linear, "network": Perceptron, "forest": Forest}


def log_odds(classifier: Any, features: Floats) -> Floats:
    """Return the log odds of the object class for each row."""
    if isinstance(classifier, Stored):
        return classifier.decision_function(features)
    # The table that it learned from was rounded so.
    features = features.astype(np.float32).astype(np.float64)
    if not hasattr(classifier, "predict_proba"):
        return np.asarray(classifier.decision_function(features))
    probability = classifier.predict_proba(features)[:, 1].clip(1e-12, 1 - 1e-12)
    return np.asarray(np.log(probability / (1 - probability)))


def as_stored(classifier: Any) -> Stored:
    """Convert a fitted scikit-learn classifier, or refuse it by name."""
    if isinstance(classifier, Stored):
        return classifier
    from sklearn.pipeline import Pipeline
    from sklearn.preprocessing import StandardScaler

    # Exact types only: a subclass may predict in its own way.
    is_pipeline = type(classifier) is Pipeline
    *before, last = [step for _, step in classifier.steps] if is_pipeline else [classifier]
    stored = _convert(last)
    if stored is not None and not before:
        return stored
    if isinstance(stored, Linear | Perceptron) and list(map(type, before)) == [StandardScaler]:
        scaler = before[0]
        weights = (stored.weights.T / (scaler.scale_ if scaler.with_std else 1)).T
        shift = scaler.mean_ @ weights if scaler.with_mean else 0
        return replace(stored, weights=weights, bias=np.array(stored.bias - shift))
    raise FormatError(
        f"{' then '.join(type(step).__name__ for step in (*before, last))} cannot be stored as "
        "data; a model file holds a HistGradientBoostingClassifier of numeric features, or, alone "
        "or after a StandardScaler, a LogisticRegression or an MLPClassifier of one relu layer"
    )


def _convert(fitted: Any) -> Stored | None:
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
    from sklearn.neural_network import MLPClassifier

    kind = type(fitted)
    if kind in (LogisticRegression, LogisticRegressionCV):
        return Linear(np.asarray(fitted.coef_[0], float), np.array(fitted.intercept_[0], float))
    if kind is MLPClassifier and len(fitted.coefs_) == 2 and fitted.activation == "relu":
        (weights, output_weights), (bias, output_bias) = fitted.coefs_, fitted.intercepts_
        return Perceptron(weights, bias, output_weights[:, 0], np.array(output_bias[0]))
    if kind is HistGradientBoostingClassifier and fitted.is_categorical_ is None:
        return Forest.of(fitted)
    return None


def to_data(classifier: Any) -> dict[str, Any]:
    stored = as_stored(classifier)
    kind = next(kind for kind, cls in _KINDS.items() if type(stored) is cls)
    return {"kind": kind} | {f.name: _listed(getattr(stored, f.name)) for f in fields(stored)}


def _listed(array: Array) -> Any:
    # By way of text, a float32 is written with its own few digits and not those of a float64.
    return (array.astype(str).astype(float) if array.dtype == np.float32 else array).tolist()


def from_data(data: dict[str, Any]) -> Stored:
    arrays = {name: np.array(value) for name, value in data.items() if name != "kind"}
    for name, array in arrays.items():
        if array.dtype.kind not in "if" or not np.isfinite(array).all():
            raise ValueError(f"the classifier's {name} are not all finite numbers")
    stored: Stored = _KINDS[data["kind"]](**arrays)
    return stored
