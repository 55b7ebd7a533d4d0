"""The inspector's sources in web/ and its data, as one file."""

import base64
import hashlib
import html
import json
import posixpath
import re
from functools import cache
from importlib.resources import files
from string import Template
from typing import Any

from saltree._internal.files import PathLike
from saltree._internal.outputs import write_file
from saltree.viz.inspector.data import page_data
from saltree.viz.inspector.subject import Subject

_IMPORT = re.compile(r'^import \{[^}]*\} from "([\w./]+)";\n', re.MULTILINE)
_NAMED_EXPORT = re.compile(r"^export (?!default)", re.MULTILINE)


def write_page(subject: Subject, path: PathLike, overwrite: bool) -> None:
    write_file(path, page_text(page_data(subject)).encode(), "page", overwrite)


def page_text(data: dict[str, Any]) -> str:
    script = bundle("page.js")
    return Template(source("page.html")).substitute(
        title=html.escape(data["title"]),
        style=style(),
        body=_body("inspector.html", data["title"]),
        # With no "<" in it, nothing in the data can end its script element.
        data=json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", r"\u003c"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def markup(name: str, title: str = "") -> str:
    """Return the elements of a widget, with their styles."""
    return f"<style>{style()}</style>{_body(name, title)}"


def _body(name: str, title: str) -> str:
    return Template(source(name)).substitute(title=html.escape(title))


@cache
def source(name: str) -> str:
    return files(__package__).joinpath("web", name).read_text("utf-8")


@cache
def bundle(entry: str) -> str:
    """Join a module and all that it imports into one. No two of them may define the same name."""
    modules: dict[str, str] = {}

    def add(name: str) -> None:
        if name not in modules:
            text = source(name)
            for imported in _IMPORT.findall(text):
                add(posixpath.normpath(posixpath.join(posixpath.dirname(name), imported)))
            modules[name] = _NAMED_EXPORT.sub("", _IMPORT.sub("", text))

    add(entry)
    return "\n".join(modules.values())


def style() -> str:
    names = "layout", "controls", "details", "annotator"
    return "\n".join(source(f"style/{name}.css") for name in names)
