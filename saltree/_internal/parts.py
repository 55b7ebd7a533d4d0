"""The options of the frozen dataclasses that a model is made of."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, TypeVar

import numpy as np

Part = TypeVar("Part")

#: The metadata of a field that no keyword of a model sets.
NO_OPTION = {"option": None}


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


def option_fields(part: Any) -> dict[str, str]:
    """Map each keyword that a part takes to its field. A field's metadata can rename it."""
    own = fields(part) if is_dataclass(part) else ()
    names = {each.metadata.get("option", each.name): each.name for each in own if each.init}
    return {option: name for option, name in names.items() if option}


def with_options(part: Part, options: Mapping[str, Any]) -> Part:
    """Return a copy of a part with those of the options that it takes."""
    changes = {name: options[key] for key, name in option_fields(part).items() if key in options}
    return replace(part, **changes) if changes else part  # type: ignore[type-var]


def keywords_of(function: Callable[..., Any]) -> tuple[list[str], bool]:
    """Return the keywords of a user's function after its input, and whether it takes any other."""
    others = list(inspect.signature(function).parameters.values())[1:]
    named = [
        each.name for each in others if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]
    return named, any(each.kind == each.VAR_KEYWORD for each in others)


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
