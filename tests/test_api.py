"""The public names, from which the API reference is generated."""

import ast
import inspect
from importlib import import_module
from pathlib import Path

import pytest

import saltree

PARTS = [name for name in saltree.__all__ if inspect.ismodule(getattr(saltree, name))]
MODULES = ["saltree", *(f"saltree.{name}" for name in sorted({*PARTS, "image"}))]


def test_type_checkers_see_the_names_that_load():
    stub = ast.parse(Path(saltree.__file__).with_suffix(".pyi").read_text(encoding="utf-8"))
    (listed,) = (node.value for node in stub.body if isinstance(node, ast.Assign))
    assert sorted(ast.literal_eval(listed)) == sorted(saltree.__all__)


@pytest.mark.parametrize("module", MODULES)
def test_public_functions_and_classes_have_docstrings(module):
    names, bare = import_module(module), []
    for name in getattr(names, "__all__", vars(names)):
        value = getattr(names, name)
        is_code = inspect.isfunction(value) or inspect.isclass(value)
        # A dataclass or named tuple without a docstring is given its signature as one.
        if is_code and (not value.__doc__ or value.__doc__.startswith(f"{name}(")):
            bare.append(name)
    assert bare == []
