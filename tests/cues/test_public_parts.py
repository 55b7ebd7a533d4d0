"""Built-in cues use only those parts of the graph that `help(Regions)` offers to a user's cue."""

import ast
import pydoc
import re
from pathlib import Path

import pytest

import saltree

CUES = Path(saltree.cues.__file__).parent
# These run cues, or store their results.
MACHINERY = {CUES / f"{name}.py" for name in ("base", "check", "score", "weigh")}
FILES = sorted(set(CUES.rglob("*.py")) - MACHINERY)
HELP = "".join(map(pydoc.plaintext.document, (saltree.Regions, saltree.graph.Cut)))
DOCUMENTED = set(re.findall(r"\w+", HELP))
# Objects of the graph, by the names that they go by.
OWNERS = {"regions", "picture", "grid", "labels", "cut", "edges"}

each_file = pytest.mark.parametrize("path", FILES, ids=lambda path: str(path.relative_to(CUES)))


def parts(path, kind):
    return [node for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, kind)]


@each_file
def test_a_cue_imports_only_public_names_of_the_graph(path):
    imported = [alias.name for node in parts(path, ast.Import) for alias in node.names]
    for node in parts(path, ast.ImportFrom):
        imported += [f"{node.module}.{alias.name}" for alias in node.names]
    public = {f"saltree.graph.{name}" for name in saltree.graph.__all__}
    public.add("saltree.graph.region.all_regions")  # which only a user's function is given
    of_graph = {name for name in imported if name.startswith("saltree.graph")}
    attribute_names = {name for name in of_graph if re.fullmatch(r".*schema\.[A-Z_]+", name)}
    assert of_graph - attribute_names <= public


@each_file
def test_a_cue_reads_only_documented_members(path):
    read = {
        node.attr
        for node in parts(path, ast.Attribute)
        if ast.unparse(node.value).split(".")[-1] in OWNERS
    }
    assert read - DOCUMENTED == set()
