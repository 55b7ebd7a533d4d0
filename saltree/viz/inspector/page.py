"""Putting the inspector's sources and data into one file."""

import base64
import hashlib
import html
import json
from string import Template
from typing import Any

from saltree._internal.files import PathLike, write_file
from saltree.viz.inspector.data import page_data
from saltree.viz.inspector.sources import bundle, source, style
from saltree.viz.inspector.subject import Subject


def write_page(subject: Subject, path: PathLike, overwrite: bool) -> None:
    write_file(path, page_text(page_data(subject)).encode(), overwrite=overwrite)


def page_text(data: dict[str, Any]) -> str:
    script = bundle("page.js")
    return Template(source("page.html")).substitute(
        # A file is known as a page by its first lines, so the title there is short.
        title=html.escape(data["title"][:200]),
        style=style(),
        body=body_text(data["title"]),
        # With no "<" in it, nothing in the data can end its script element.
        data=json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", r"\u003c"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def body_text(title: str) -> str:
    return Template(source("body.html")).substitute(title=html.escape(title))
