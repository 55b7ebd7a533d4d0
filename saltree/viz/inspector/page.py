"""Putting the inspector's sources and data into one file."""

import base64
import hashlib
import html
import json
import os
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from saltree._internal.files import PathLike, check_writable, write_file
from saltree.graph import Hierarchy
from saltree.image import ImageLike
from saltree.models import Pipeline
from saltree.viz.inspector.data import page_data

_SCRIPTS = ("model.js", "picture.js", "tree.js", "panel.js", "main.js")


def inspect(
    source: ImageLike | Hierarchy, path: PathLike, *, title: str | None = None, **options: Any
) -> None:
    """Write a page for exploring a hierarchy. It is one file, and works offline.

    Parameters
    ----------
    source : picture, Hierarchy or saved graph
        A picture is scored first. A graph is shown as it is, unless there are `options`.
    title : str, optional
        The default is the name of the source file.
    **options
        Those of `saltree.saliency`.
    """
    check_writable(Path(path), ".html")
    h = Pipeline.for_files(options).open(source)
    if title is None:
        title = Path(source).name if isinstance(source, str | os.PathLike) else "Hierarchy"
    sources = files(__package__)
    script = "\n".join(sources.joinpath(name).read_text("utf-8") for name in _SCRIPTS)
    page = Template(sources.joinpath("page.html").read_text("utf-8")).substitute(
        title=html.escape(title),
        style=sources.joinpath("style.css").read_text("utf-8"),
        # With no "<" in it, nothing in the data can end its script element.
        data=json.dumps(page_data(h), separators=(",", ":"), allow_nan=False).replace(
            "<", r"\u003c"
        ),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    write_file(path, page.encode(errors="replace"))
