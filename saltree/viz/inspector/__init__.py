"""The inspector, in which the picture and the tree are linked: as a file, and in notebooks."""

from __future__ import annotations

import html
from importlib.util import find_spec
from pathlib import Path
from typing import Any, overload

import numpy as np

from saltree._internal.files import PathLike
from saltree._internal.messages import missing_extra
from saltree._internal.outputs import check_not_inputs, check_writable
from saltree._internal.types import Bools, Floats
from saltree.errors import OptionError
from saltree.graph import Hierarchy, Regions
from saltree.image import ImageLike
from saltree.image.decode.sources import file_name
from saltree.image.masks import MaskLike, MaskValues
from saltree.viz.inspector.data import Subject, page_data
from saltree.viz.inspector.images import paint_rows
from saltree.viz.inspector.page import page_text, write_page


@overload
def inspect(source: ImageLike | Hierarchy, path: None = None, **options: Any) -> Inspector: ...
@overload
def inspect(source: ImageLike | Hierarchy, path: PathLike, **options: Any) -> None: ...
def inspect(
    source: ImageLike | Hierarchy,
    path: PathLike | None = None,
    *,
    guide: ImageLike | None = None,
    mask: MaskLike | None = None,
    object_values: MaskValues = None,
    ignore_values: MaskValues = None,
    title: str | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Inspector | None:
    """Explore a hierarchy, in a page that works offline or in a notebook.

    The inspector shows the map, the picture and the tree, each region's attributes, the explanation
    of any pixel or node, and your own edges, nodes and layers. It contains the picture.

    Parameters
    ----------
    source : picture, Hierarchy or saved graph
        A picture is scored first. A graph is shown as it is, unless there are `options`.
    path : path, optional
        The page to write. It ends in .html, and may hold an earlier page of the inspector.
    guide : picture, optional
        The full-size picture of a graph, which itself holds only the working size. The photo is
        then sharp, and the regions have the edges of the map that `saltree.saliency` gave.
    mask : path, PIL image, array or Mask, optional
        The true mask. It adds a view of the map's errors, and finds the best node.
    object_values, ignore_values : int or iterable of int, optional
        The mask's values for the object, and for pixels that count nowhere.
    title : str, optional
        The default is the name of the source file.
    overwrite : bool
        Also replace a file that saltree did not write as a page, or that has been changed since.
    **options
        Those of `saltree.saliency`.

    Returns
    -------
    Inspector or None
        Without a `path`, a `saltree.viz.Inspector`, which a notebook shows.

    Raises
    ------
    OptionError
        If the path does not end in .html, or the graph has over 20,000 regions.
    ImageError
        If the guide or the mask has another size than the picture.
    DatasetError
        If a file that is no such page would be replaced.

    Examples
    --------
    >>> import tempfile, saltree
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.inspect(saltree.bpt(saltree.demo_photo(), 20), f"{folder}/cup.html")
    """
    if path is not None:
        check_writable(Path(path), ".html", overwrite)
        check_not_inputs([Path(path)], map(file_name, (source, guide, mask)))
    elif overwrite:
        raise OptionError("overwrite= needs a path")
    options |= {"object_values": object_values, "ignore_values": ignore_values}
    subject = Subject.open(source, guide, mask, title, **options)
    if path is None:
        return Inspector(subject)
    write_page(subject, path, overwrite)
    return None


_FRAME = (
    '<iframe title="saltree inspector" sandbox="allow-scripts allow-downloads" '
    'style="width: 100%; height: 780px; border: 0" srcdoc="{}"></iframe>'
)


class Inspector:
    """The inspector as a notebook shows it. `saltree.inspect` returns one if it gets no path.

    With the extra ``notebook`` it is live: what you choose or mark in it can be read here. Without
    that extra it is the page of the file, and reading from it raises `OptionError`.

    Parameters
    ----------
    subject : Subject
        The graph with its picture and true mask, as `saltree.inspect` has read them.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 20)
    >>> view = saltree.inspect(h)
    >>> view.nodes = [0, 1]
    >>> int(view.mask().sum()) == h.nodes[0]["area"] + h.nodes[1]["area"]
    True
    """

    def __init__(self, subject: Subject) -> None:
        self._subject, self._data = subject, page_data(subject)
        self._widget: Any = None
        if find_spec("anywidget"):
            from saltree.viz.inspector.widget import InspectorWidget

            self._widget = InspectorWidget(subject, self._data)

    @property
    def graph(self) -> Hierarchy:
        """The graph that is shown. If a model ran for the inspector, it is that model's result."""
        return self._subject.graph

    @property
    def widget(self) -> Any:
        """The Jupyter widget, for layouts and to ``observe`` its ``nodes`` or ``selection``."""
        if self._widget is None:
            raise OptionError(missing_extra("a live inspector", "anywidget", "notebook"))
        return self._widget

    @property
    def nodes(self) -> list[int]:
        """The chosen nodes, the latest last. Set it to choose from Python."""
        return list(self.widget.nodes)

    @nodes.setter
    def nodes(self, nodes: list[int]) -> None:
        self.widget.nodes = nodes

    @property
    def marks(self) -> dict[str, Any]:
        """The marks as keywords of `saltree.select` and `saltree.correct`, in plain JSON."""
        marks: dict[str, Any] = self.widget.keywords()
        return marks

    def selection(self) -> Floats | None:
        """Run `saltree.select` on the marks.

        Returns
        -------
        ndarray of float32, H x W, or None
            In 0-1. Without marks it is None.
        """
        selection: Floats | None = self.widget.selected()
        return selection

    def mask(self) -> Bools:
        """Return what you have selected or chosen.

        Returns
        -------
        ndarray of bool, H x W
            The selection above 0.5, or without marks the pixels of the chosen nodes.

        Raises
        ------
        OptionError
            If nothing is marked or chosen, as after a restart of the kernel.
        """
        if (selection := self.selection()) is not None:
            return np.asarray(selection > 0.5)
        if not self.nodes:
            raise OptionError(
                "nothing is marked or chosen in this inspector, so it has no mask; "
                "an inspector starts empty each time that its cell runs"
            )
        regions = Regions(self.graph)
        return paint_rows(regions, list(map(regions.row, self.nodes)), self._subject.guide)

    def refresh(self) -> None:
        """Show the graph as it is now, with the same view, zoom, cut, choice and marks.

        Raises
        ------
        OptionError
            If the inspector is not live.
        HierarchyError
            If an edit has broken the hierarchy.
        """
        self.widget.show(page_data(self._subject))

    def _repr_mimebundle_(self, **keywords: Any) -> Any:
        if self._widget is None:
            return {"text/html": _FRAME.format(html.escape(page_text(self._data)))}
        return self._widget._repr_mimebundle_(**keywords)

    def __repr__(self) -> str:
        return f"<Inspector of {self._subject.title!r}: a notebook shows it; a path writes a page>"
