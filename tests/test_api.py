"""The public names, from which the API reference is generated."""

import ast
from pathlib import Path

import saltree


def test_type_checkers_see_the_names_that_load():
    stub = ast.parse(Path(saltree.__file__).with_suffix(".pyi").read_text(encoding="utf-8"))
    (listed,) = (node.value for node in stub.body if isinstance(node, ast.Assign))
    assert sorted(ast.literal_eval(listed)) == sorted(saltree.__all__)
