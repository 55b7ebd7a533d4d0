"""Cues as plain data, for model files. Only saltree's own classes are ever constructed."""

from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from saltree.cues.base import ArrayCue, Cue
from saltree.cues.distances import Distance
from saltree.errors import CueError, FormatError


def _built_in_classes() -> dict[str, type]:
    found: dict[str, type] = {}
    pending: list[type] = [Cue, Distance]
    while pending:
        cls = pending.pop()
        pending += cls.__subclasses__()
        if cls.__module__.startswith("saltree.") and not issubclass(cls, ArrayCue):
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
    if is_dataclass(value) and type(value) in _built_in_classes().values():
        parameters = {
            field.name: describe(getattr(value, field.name), own) for field in fields(value)
        }
        return {"built_in": type(value).__name__, "parameters": parameters}
    own.append(value)
    return {"own": own_name(value), "parameters": _plain_parameters(value)}


def own_name(value: Any) -> str:
    if isinstance(value, Cue):
        return value.name
    return str(getattr(value, "__name__", type(value).__name__)).strip("<>")


def _plain_parameters(value: Any) -> dict[str, Any]:
    if not isinstance(value, Cue | Distance) or isinstance(value, ArrayCue):
        return {}
    names = [field.name for field in fields(value)] if is_dataclass(value) else list(vars(value))
    return {name: describe(getattr(value, name), []) for name in names if not name.startswith("_")}


def rebuild(data: Any, own: Mapping[str, Any]) -> Any:
    """Undo `describe`, with the user's own cues and distances given by name."""
    if isinstance(data, list):
        return tuple(rebuild(item, own) for item in data)
    if not isinstance(data, dict):
        return data
    if "own" in data:
        name = data["own"]
        if name not in own:
            raise CueError(
                f"this model uses your own cue {name!r}; pass it in cues=, or as --cue MODULE:NAME"
            )
        if _plain_parameters(own[name]) != data["parameters"]:
            raise CueError(
                f"cue {name!r} was trained with {data['parameters']}; "
                f"this one has {_plain_parameters(own[name])}"
            )
        return own[name]
    cls = _built_in_classes().get(data["built_in"])
    if cls is None:
        raise FormatError(f"it uses the cue {data['built_in']!r}, which this saltree does not have")
    return cls(**{name: rebuild(value, own) for name, value in data["parameters"].items()})


def by_name(values: Iterable[Any]) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for value in values:
        if named.setdefault(own_name(value), value) != value:
            raise CueError(f"two different cues are named {own_name(value)!r}; rename one")
    return named
