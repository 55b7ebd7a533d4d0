"""numpydoc's validation of every public function, class, method and property."""

import inspect
import re
from functools import cached_property
from importlib import import_module

import pytest
from numpydoc.validate import validate

import saltree

PARTS = [name for name in saltree.__all__ if inspect.ismodule(getattr(saltree, name))]
# The summary follows the opening quotes, and neither a longer one nor "See Also" is required.
NOT_REQUIRED = {"GL01", "ES01", "SA01"}


def public_objects():
    found = {}
    for module in ["saltree", *(f"saltree.{part}" for part in PARTS)]:
        names = import_module(module)
        for name in getattr(names, "__all__", vars(names)):
            value = getattr(names, name)
            if inspect.isfunction(value) or inspect.isclass(value):
                found.setdefault(value, f"{module}.{name}")
    return found


def own_members(cls):
    """Yield the methods and properties that a class adds. An override inherits its text."""
    for name, member in vars(cls).items():
        kinds = property | cached_property | classmethod | staticmethod
        is_code = inspect.isfunction(member) or isinstance(member, kinds)
        is_new = not any(hasattr(base, name) for base in cls.__bases__)
        if is_code and is_new and not name.startswith("_"):
            yield name


def cases():
    for value, path in public_objects().items():
        is_error = inspect.isclass(value) and issubclass(value, Exception)
        yield pytest.param(path, not is_error, id=path)
        for name in own_members(value) if inspect.isclass(value) else ():
            yield pytest.param(f"{path}.{name}", False, id=f"{path}.{name}")


@pytest.mark.parametrize(("path", "needs_example"), list(cases()))
def test_a_public_name_has_full_numpydoc(path, needs_example):
    skipped = NOT_REQUIRED | (set() if needs_example else {"EX01"})
    assert [text for code, text in validate(path)["errors"] if code not in skipped] == []


def test_help_shows_the_names_of_aliases():
    """A module needs ``from __future__ import annotations``, or its aliases are spelled out."""
    spelled_out = set()
    for value, path in public_objects().items():
        if inspect.isclass(value) and issubclass(value, Exception):
            continue
        members = [getattr(value, name) for name in own_members(value) if inspect.isclass(value)]
        for signature in map(inspect.signature, filter(callable, [value, *members])):
            hints = [each.annotation for each in signature.parameters.values()]
            for text in map(str, [*hints, signature.return_annotation]):
                if len(text) > 100 or re.search(r"numpy\.|Union\[", text):
                    spelled_out.add(f"{path}: {text:.60}")
    assert not spelled_out
