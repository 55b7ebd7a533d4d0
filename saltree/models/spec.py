"""Cues as plain data, for model files. Only saltree's own classes are ever constructed."""

import json
from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from saltree.cues.base import ArrayCue, Cue
from saltree.cues.distances import Distance
from saltree.errors import CueError, FormatError
from saltree.models import classifiers
from saltree.models.learned import Learned


def _is_built_in(cls: type) -> bool:
    is_ours = cls.__module__.startswith("saltree.") and issubclass(cls, Cue | Distance)
    return is_ours and not issubclass(cls, ArrayCue)


def _built_in_classes() -> dict[str, type]:
    found: dict[str, type] = {}
    pending: list[type] = [Cue, Distance]
    while pending:
        cls = pending.pop()
        pending += cls.__subclasses__()
        if _is_built_in(cls):
            found[cls.__name__] = cls
    return found


def describe(value: Any, own: list[Any]) -> Any:
    """Return JSON data for a cue.

    A user's own cue is recorded by name, with its parameters, and is added to `own`.
    """
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple):
        return [describe(item, own) for item in value]
    if type(value) is Learned:
        parameters = {"features": describe(value.features, own), "sharpness": value.sharpness}
        return {"learned": classifiers.to_data(value.classifier), "parameters": parameters}
    if is_dataclass(value) and _is_built_in(type(value)):
        parameters = {
            field.name: describe(getattr(value, field.name), own) for field in fields(value)
        }
        return {"built_in": type(value).__name__, "parameters": parameters}
    own.append(value)
    return {"own": own_name(value), "parameters": _plain_parameters(value)}


def own_name(value: Any) -> str:
    return (value if isinstance(value, Cue) else ArrayCue(value)).name


def _plain_parameters(value: Any) -> dict[str, Any]:
    if not isinstance(value, Cue | Distance) or isinstance(value, ArrayCue):
        return {}
    names = [field.name for field in fields(value)] if is_dataclass(value) else list(vars(value))
    return {name: describe(getattr(value, name), []) for name in names if not name.startswith("_")}


class Rebuilder:
    """Undoes `describe`, given the user's own cues and distances.

    Equal descriptions give one and the same cue, which is then computed only once.
    """

    def __init__(self, own: Iterable[Any]) -> None:
        parts: list[Any] = []
        describe(list(own), parts)  # a combined cue stands for those of the user's that it holds
        self._own = by_name(parts)
        self._classes = _built_in_classes()
        self._made: dict[str, Any] = {}

    def __call__(self, data: Any) -> Any:
        if isinstance(data, list):
            return tuple(map(self, data))
        if not isinstance(data, dict):
            return data
        if "own" in data:
            return self._supplied(data["own"], data["parameters"])
        parameters = {name: self(value) for name, value in data["parameters"].items()}
        if "learned" in data:
            return Learned(classifier=classifiers.from_data(data["learned"]), **parameters)
        cls = self._classes.get(data["built_in"])
        if cls is None:
            raise FormatError(
                f"it uses the cue {data['built_in']!r}, which this saltree does not have"
            )
        # Nested cues stand for themselves by identity, so a classifier is never written out again.
        key = json.dumps([cls.__name__, parameters], default=lambda part: {"id": id(part)})
        return self._made.setdefault(key, cls(**parameters))

    def has_made(self, cls: type) -> bool:
        return any(type(made) is cls for made in self._made.values())

    def _supplied(self, name: str, parameters: dict[str, Any]) -> Any:
        if name not in self._own:
            raise CueError(
                f"this model uses your own cue {name!r}; pass it in cues=, or as --cue MODULE:NAME"
            )
        found = _plain_parameters(self._own[name])
        if found != parameters:
            raise CueError(f"cue {name!r} was trained with {parameters}; this one has {found}")
        return self._own[name]


def by_name(values: Iterable[Any]) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for value in values:
        if named.setdefault(own_name(value), value) != value:
            raise CueError(f"two different cues are named {own_name(value)!r}; rename one")
    return named
