"""The frozen dataclasses that a model is made of, and how keywords reach their fields."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import Field, dataclass, field, fields, is_dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np

from saltree.errors import OptionError

Part = TypeVar("Part")

#: The metadata of a field that no keyword of a model sets.
NO_OPTION = {"option": None}
#: The metadata of a field that holds a part, whose own options count too.
PART = {"part": True}


@dataclass(frozen=True, eq=False)
class Arrays:
    """The base of parts whose fields are arrays, which are equal if all their numbers are."""

    def __eq__(self, other: object) -> bool:
        return self is other or (
            type(other) is type(self)
            and all(np.array_equal(vars(self)[f.name], vars(other)[f.name]) for f in fields(self))
        )

    def __hash__(self) -> int:
        return hash(type(self))


@dataclass(frozen=True, repr=False)
class OwnFunction:
    """A user's function as a part. Its keywords are its options."""

    function: Callable[..., Any] = field(metadata=NO_OPTION)
    options: Mapping[str, Any] = field(default_factory=dict, hash=False, metadata=NO_OPTION)

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise OptionError(f"expected a function; got {self.function!r:.60}")

    def __repr__(self) -> str:
        options = ", ".join(f"{name}={value!r}" for name, value in self.options.items())
        return f"{function_name(self.function)}({options})"

    @property
    def keywords(self) -> list[str]:
        named = (
            p.name for p in self._parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
        )
        return [*named, *self.options]

    @property
    def takes_any_keyword(self) -> bool:
        return any(each.kind == each.VAR_KEYWORD for each in self._parameters)

    @property
    def _parameters(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self.function).parameters.values())[1:]

    def given(self, options: Mapping[str, Any]) -> Self:
        return replace(self, options={**self.options, **options})


def option_fields(part: Any) -> dict[str, str]:
    """Map each keyword that a part takes to its field. A field's metadata can rename it."""
    names = {each.metadata.get("option", each.name): each.name for each in _fields(part)}
    return {option: name for option, name in names.items() if option}


def option_table(part: Any) -> dict[str, list[str | None]]:
    """Map each keyword to the fields that hold a part which takes it. None is the part itself."""
    own = part.keywords if isinstance(part, OwnFunction) else option_fields(part)
    table: dict[str, list[str | None]] = {keyword: [None] for keyword in own}
    for name in _inner_parts(part):
        for keyword in option_table(getattr(part, name)):
            table.setdefault(keyword, []).append(name)
    return table


def with_options(part: Part, options: Mapping[str, Any]) -> Part:
    """Return a copy in which the part, and the parts in it, have the options that they take."""
    if isinstance(part, OwnFunction):
        return part.given({key: options[key] for key in part.keywords if key in options})
    own = {name: options[key] for key, name in option_fields(part).items() if key in options}
    part = _changed(part, own)  # first, since a new inner part can take other options
    return _changed(part, {k: with_options(getattr(part, k), options) for k in _inner_parts(part)})


def _changed(part: Part, values: dict[str, Any]) -> Part:
    is_same = all(value is getattr(part, name) for name, value in values.items())
    return part if is_same else replace(part, **values)  # type: ignore[type-var]


def _fields(part: Any) -> list[Field[Any]]:
    return [each for each in fields(part) if each.init] if is_dataclass(part) else []


def _inner_parts(part: Any) -> list[str]:
    return [each.name for each in _fields(part) if each.metadata.get("part")]


def function_name(function: Any) -> str:
    return str(getattr(function, "__name__", type(function).__name__)).strip("<>")


def set_field(part: Any, name: str, value: Any) -> None:
    """Put a field of a frozen part in its one form, while the part is being made."""
    object.__setattr__(part, name, value)


def plain_option(value: Any) -> Any:
    """Turn numpy's numbers into Python's, and a list into a tuple, which cannot change."""
    if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and value.ndim < 2):
        value = value.tolist()
    return tuple(map(plain_option, value)) if isinstance(value, list | tuple | range) else value


def walk(part: Any) -> Iterator[Any]:
    """Yield a part, and all that it holds in fields, lists and tuples."""
    yield part
    if is_dataclass(part) and not isinstance(part, type):
        part = [getattr(part, each.name) for each in fields(part)]
    for inner in part if isinstance(part, list | tuple) else ():
        yield from walk(inner)
