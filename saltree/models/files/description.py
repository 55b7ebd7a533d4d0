"""Models as plain data and back. Only saltree's own classes are ever constructed."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from saltree._internal.parts import OwnFunction, function_name
from saltree.backbones import Compact, DINOv2, Network
from saltree.builders import Builder
from saltree.cues import Cue, Distance, Features
from saltree.cues.base import ArrayCue, Given
from saltree.errors import CueError, FormatError, SaltreeError
from saltree.models.fusion.base import Fusion
from saltree.models.learned import classifiers
from saltree.models.learned.cue import Learned, check_columns
from saltree.models.model import Model

_PARTS = (Cue, Distance, Builder, Fusion, Model, Network, Compact, DINOv2, OwnFunction)
_ENTRIES = {"format", "version", "built_in", "learned", "columns", "parameters"}


def _is_built_in(cls: type) -> bool:
    is_ours = cls.__module__.startswith("saltree.") and issubclass(cls, _PARTS)
    return is_ours and is_dataclass(cls) and not issubclass(cls, ArrayCue)


def _built_in_classes() -> dict[str, type]:
    found: dict[str, type] = {}
    pending: list[type] = list(_PARTS)
    while pending:
        cls = pending.pop()
        pending += cls.__subclasses__()
        if _is_built_in(cls):
            found[cls.__name__] = cls
    return found


class Describer:
    """Turns a model or a part into JSON data.

    Attributes
    ----------
    own : list
        The user's own code that it has met, which it records by name and parameters only.
    """

    def __init__(self, classifier: Callable[[Any], Any] = classifiers.to_data) -> None:
        self.own: list[Any] = []
        self._classifier = classifier

    def __call__(self, value: Any) -> Any:
        if isinstance(value, np.generic | np.ndarray):
            return value.tolist()
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, list | tuple):
            return list(map(self, value))
        if isinstance(value, Mapping):
            return {"mapping": [[self(key), self(item)] for key, item in value.items()]}
        if not _is_built_in(type(value)):
            self.own.append(value)
            own = {"own": own_name(value), "parameters": _own_parameters(value)}
            return own | {"bound": _bound_values_digest(value)}
        if isinstance(value, DINOv2):
            value = replace(value, digest=value.digest or value.found_digest)
        elif isinstance(value, Network):
            value = value._pinned()
        parameters = {each.name: getattr(value, each.name) for each in fields(value)}
        data: dict[str, Any] = {"built_in": type(value).__name__}
        if isinstance(value, Learned):
            data = {"learned": self._classifier(parameters.pop("classifier"))}
        elif isinstance(value, Features) and value.names is not None:
            data["columns"] = list(value.names)
        elif isinstance(value, Given):
            self.own.append(value)
        return data | {"parameters": {name: self(each) for name, each in parameters.items()}}


def own_name(value: Any) -> str:
    return value.name if isinstance(value, Cue) else function_name(value)


def _own_parameters(value: Any) -> dict[str, Any]:
    if not isinstance(value, _PARTS) or isinstance(value, ArrayCue):
        return {}
    names = [each.name for each in fields(value)] if is_dataclass(value) else list(vars(value))
    return {name: Describer()(getattr(value, name)) for name in names if not name.startswith("_")}


class Rebuilder:
    """Undoes `Describer`, given the user's own code.

    Equal descriptions give one and the same cue, which is then computed only once.
    """

    def __init__(self, own: Iterable[Any]) -> None:
        describe = Describer(lambda classifier: None)
        describe(list(own))  # a combined cue stands for those of the user's that it holds
        self._own = by_name(describe.own)
        self._classes = _built_in_classes()
        self._made: dict[str, Any] = {}

    def __call__(self, data: Any, place: str = "model") -> Any:
        if isinstance(data, list):
            return tuple(self(item, f"{place}[{k}]") for k, item in enumerate(data))
        if not isinstance(data, dict):
            return data
        if "mapping" in data:
            return {self(key, place): self(item, place) for key, item in data["mapping"]}
        if "own" in data:
            return self._supplied(data)
        parameters = {key: self(item, f"{place}.{key}") for key, item in data["parameters"].items()}
        try:
            return self._constructed(data, parameters)
        except (SaltreeError, TypeError, ValueError, KeyError) as error:
            why = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise FormatError(f"cannot use {place}: {why}") from error

    def _constructed(self, data: dict[str, Any], parameters: dict[str, Any]) -> Any:
        if stray := data.keys() - _ENTRIES:
            raise ValueError(f"{min(stray)!r} stands beside its parameters")
        if "learned" in data:
            _require(parameters, "sharpness")
            return Learned(classifier=classifiers.from_data(data["learned"]), **parameters)
        cls = self._classes.get(data["built_in"])
        if cls is None:
            raise ValueError(f"it is a {data['built_in']!r}, which this saltree does not have")
        if issubclass(cls, Model):
            _require(parameters, "builder", "cue", "fusion")
        # Nested cues stand for themselves by identity, so a classifier is never written out again.
        key = json.dumps([cls.__name__, parameters], default=lambda part: {"id": id(part)})
        part = self._made.setdefault(key, cls(**parameters))
        if "columns" in data:
            check_columns(data["columns"], part.names)
        return part

    def _supplied(self, data: dict[str, Any]) -> Any:
        name, trained = data["own"], data["parameters"]
        if name not in self._own:
            raise CueError(f"this model uses your own cue or builder {name!r}; pass it in cues=")
        code = self._own[name]
        found = _own_parameters(code)
        if not _agrees(trained, found):
            raise CueError(f"{name!r} was trained with {trained}; this one has {found}")
        if "bound" in data and data["bound"] != _bound_values_digest(code):
            raise CueError(f"{name!r} holds other arguments or weights than in training")
        return code


def _require(parameters: dict[str, Any], *names: str) -> None:
    """Other fields have defaults, by which a later saltree can add some."""
    for name in names:
        if name not in parameters:
            raise KeyError(name)


def _agrees(stored: Any, found: Any) -> bool:
    """Compare two descriptions, of which the stored one may be older and lack some entries."""
    if stored == {"own": "dict", "parameters": {}}:  # all that format 1 says of a mapping
        return True
    if isinstance(stored, dict) and isinstance(found, dict):
        return all(key in found and _agrees(each, found[key]) for key, each in stored.items())
    if isinstance(stored, list) and isinstance(found, list):
        return len(stored) == len(found) and all(map(_agrees, stored, found))
    return bool(stored == found)


def by_name(values: Iterable[Any]) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for value in values:
        if named.setdefault(own_name(value), value) != value:
            raise CueError(f"two different cues are named {own_name(value)!r}; rename one")
    return named


def _bound_values_digest(code: Any) -> str | None:
    """Digest a partial's arguments, a closure's fixed values, or a network's weights.

    Global variables, files and the code itself are not seen.
    """
    digest, is_empty = hashlib.sha256(), True
    for value in _bound_values(code, set()):
        array = np.asarray(value, np.float32) if isinstance(value, np.ndarray) else None
        digest.update(repr(value).encode() if array is None else array.tobytes())
        is_empty = False
    return None if is_empty else digest.hexdigest()[:16]


def _bound_values(value: Any, seen: set[int]) -> Iterator[Any]:
    inner: list[Any] = []
    if isinstance(value, str | int | float | None):
        yield value
    elif isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biuf":
        yield value if np.ndim(value) else value.item()
    elif isinstance(value, tuple):
        inner = list(value)
    elif id(value) not in seen and callable(value):
        seen.add(id(value))
        inner = _carried_by(value)
    for each in inner:
        yield from _bound_values(each, seen)


def _carried_by(code: Any) -> list[Any]:
    if isinstance(code, ArrayCue):
        return [code.function]
    if isinstance(code, partial):
        return [function_name(code.func), code.func, *code.args, *sorted(code.keywords.items())]
    if hasattr(code, "state_dict") and not isinstance(code, type):  # a PyTorch module
        return [each.detach().cpu().float().numpy() for each in code.state_dict().values()]
    carried = [code.__self__] if hasattr(code, "__func__") else []
    for cell in getattr(code, "__closure__", None) or ():
        with suppress(ValueError):  # it is empty
            carried.append(cell.cell_contents)
    return carried
