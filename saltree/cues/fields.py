"""Checks of the fields of built-in cues, which also leave them hashable."""

from collections.abc import Callable
from typing import Any

from saltree._internal.parts import plain_option, set_field
from saltree.cues.base import Cue, CueLike, Given, as_cue
from saltree.errors import CueError, OptionError


def hashable_cue(name: str, value: Any) -> CueLike:
    """Check what a field takes for a cue. Model files store names and functions as they are."""
    try:
        cue = as_cue(value)
    except CueError as error:
        raise CueError(f"{name}=: {error}") from None
    return cue if isinstance(cue, Given) else value


def check_cue_field(part: Cue, name: str) -> None:
    set_field(part, name, hashable_cue(name, getattr(part, name)))


def check_list_field(
    part: Cue, name: str, check: Callable[[str, Any], None], label: Callable[[Any], str] = str
) -> None:
    """Make a tuple of a list whose items each name some columns, by their `label`."""
    items = plain_option(getattr(part, name))
    if not isinstance(items, tuple) or not items:
        raise OptionError(f"{name} must be a list of one or more values; got {items!r:.60}")
    for item in items:
        check(f"each of {name}", item)
    set_field(part, name, tuple({label(item): item for item in items}.values()))  # each once
