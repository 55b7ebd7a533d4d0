"""Fitted classifiers as plain data, which predict without scikit-learn."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from saltree._types import Floats
from saltree.errors import FormatError


class Stored(ABC):
    """A classifier whose fields are all arrays of numbers."""

    @property
    @abstractmethod
    def n_features(self) -> int: ...

    @abstractmethod
    def decision_function(self, features: Floats) -> Floats:
        """Return the log odds of each row."""


@dataclass(frozen=True, eq=False)
class Linear(Stored):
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


_KINDS: dict[str, Any] = {"linear": Linear}


def probabilities(classifier: Any, features: Floats) -> Floats:
    """Return the probability of the object class for each row."""
    if hasattr(classifier, "predict_proba"):
        return np.asarray(classifier.predict_proba(features)[:, 1])
    return np.asarray(0.5 + 0.5 * np.tanh(classifier.decision_function(features) / 2))


def as_stored(classifier: Any) -> Stored:
    """Convert a fitted scikit-learn classifier, or refuse it by name."""
    if isinstance(classifier, Stored):
        return classifier
    from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
    from sklearn.pipeline import Pipeline
    from sklearn.preprocessing import StandardScaler

    # Exact types only: a subclass may predict in its own way.
    if type(classifier) in (LogisticRegression, LogisticRegressionCV):
        return Linear(
            np.asarray(classifier.coef_[0], float), np.array(classifier.intercept_[0], float)
        )
    name = type(classifier).__name__
    if type(classifier) is Pipeline:
        *before, last = (step for _, step in classifier.steps)
        name += f"({', '.join(type(step).__name__ for step in (*before, last))})"
        if [type(step) for step in before] == [StandardScaler]:
            inner, scaler = as_stored(last), before[0]
            if isinstance(inner, Linear):
                weights = inner.weights / (scaler.scale_ if scaler.with_std else 1)
                shift = weights @ scaler.mean_ if scaler.with_mean else 0
                return Linear(weights, np.array(inner.bias - shift))
    raise FormatError(
        f"{name} cannot be stored as data; a model file holds a LogisticRegression, "
        "alone or after a StandardScaler"
    )


def to_data(classifier: Any) -> dict[str, Any]:
    stored: Any = as_stored(classifier)
    kind = next(kind for kind, cls in _KINDS.items() if type(stored) is cls)
    return {"kind": kind} | {f.name: getattr(stored, f.name).tolist() for f in fields(stored)}


def from_data(data: dict[str, Any]) -> Stored:
    arrays = {name: np.array(value) for name, value in data.items() if name != "kind"}
    for name, array in arrays.items():
        if array.dtype.kind not in "if" or not np.isfinite(array).all():
            raise ValueError(f"the classifier's {name} are not all finite numbers")
    stored: Stored = _KINDS[data["kind"]](**arrays)
    return stored
