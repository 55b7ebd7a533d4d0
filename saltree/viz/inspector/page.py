"""Putting the inspector's sources and data into one file."""

import base64
import hashlib
import html
import json
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from saltree._internal.files import PathLike, check_writable, write_file
from saltree._internal.replacing import check_not_inputs
from saltree.graph import Hierarchy
from saltree.image import ImageLike
from saltree.image.streams import file_name
from saltree.models.pipeline import Pipeline
from saltree.viz.inspector.data import page_data

_SCRIPTS = ("model.js", "picture.js", "tree.js", "panel.js", "additions.js", "main.js")


def inspect(
    source: ImageLike | Hierarchy,
    path: PathLike,
    *,
    title: str | None = None,
    overwrite: bool = False,
    **options: Any,
) -> None:
    """Write a page for exploring a hierarchy. It is one file, and works offline.

    It shows the picture and the tree, each region's attributes and explanation, and your own
    edges and nodes. The page contains the picture.

    Parameters
    ----------
    source : picture, Hierarchy or saved graph
        A picture is scored first. A graph is shown as it is, unless there are `options`.
    path : path
        It ends in .html. It may hold an earlier page of the inspector.
    title : str, optional
        The default is the name of the source file.
    overwrite : bool
        Also replace a file of another kind.
    **options
        Those of `saltree.saliency`.

    Raises
    ------
    OptionError
        If the path does not end in .html, or the graph has over 20,000 regions.
    DatasetError
        If a file that is no such page would be replaced.

    Examples
    --------
    >>> import tempfile, saltree
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.inspect(saltree.bpt(saltree.demo_photo(), 20), f"{folder}/cup.html")
    """
    check_writable(Path(path), ".html", overwrite)
    check_not_inputs([Path(path)], [file_name(source)])
    h = Pipeline.for_files(options).open(source)
    if title is None:
        title = Path(file_name(source) or "Hierarchy").name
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
    write_file(path, page.encode(errors="replace"), overwrite=overwrite)
