"""The inspector, in which the picture and the tree are linked: as a file, and in notebooks."""

from __future__ import annotations

import copy
import html
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any, overload

import numpy as np

from saltree._internal.files import PathLike
from saltree._internal.messages import missing_extra
from saltree._internal.outputs import check_not_inputs, check_writable
from saltree._internal.types import Bools, Floats
from saltree.analysis.objects import SalientObject
from saltree.errors import OptionError
from saltree.graph import Hierarchy, Regions
from saltree.image import ImageLike
from saltree.image.decode.sources import file_name
from saltree.image.masks import MaskLike, MaskValues
from saltree.interactive.mark_file import MarkFile
from saltree.viz.inspector.data import page_data
from saltree.viz.inspector.images import paint_rows
from saltree.viz.inspector.page import page_text, write_page
from saltree.viz.inspector.subject import Subject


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
    labels: Any = None,
    cut: Iterable[int] | None = None,
    proposals: Iterable[SalientObject] | None = None,
    marks: PathLike | None = None,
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
    labels : array, path or LabelImage, optional
        A label image to show, such as that of `saltree.label`.
    cut : iterable of int, optional
        Nodes that cover the picture once, to show as a cut.
    proposals : list of SalientObject, optional
        The objects to show, from `saltree.proposals` or `saltree.top_objects`. A merge tree shows
        its ten best proposals by default.
    marks : path, optional
        In a notebook, the JSON file that each mark is saved in, and that the marks come back from.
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
        If the guide, the mask or the labels have another size than the picture.
    DatasetError
        If a file that is no such page would be replaced, or `marks` is not this picture's.

    Notes
    -----
    To stay small, the page holds at most two megapixels, and the edges of a downloaded mask have
    that resolution. It holds attributes to six digits, the first 16 columns of a vector that has
    more than 64, and the first 8 channels of a layer.

    An address such as ``a.html#view=cut&cut=12&color=area&node=190,3`` opens the page in that
    state. A stack or pyramid has ``level`` in place of ``cut``. In a downloaded CSV, text that a
    spreadsheet would run as a formula starts with an apostrophe.

    Examples
    --------
    >>> import tempfile, saltree
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.inspect(saltree.bpt(saltree.demo_photo(), 20), f"{folder}/cup.html")
    """
    if path is not None:
        check_writable(Path(path), ".html", overwrite)
        check_not_inputs([Path(path)], map(file_name, (source, guide, mask, labels)))
        if marks is not None:
            raise OptionError("marks= is for a notebook, and a page that is written takes no marks")
    elif overwrite:
        raise OptionError("overwrite= needs a path")
    options |= {"object_values": object_values, "ignore_values": ignore_values}
    subject = Subject.open(source, guide, mask, title, **options).showing(labels, cut, proposals)
    if path is None:
        return Inspector(subject, marks, options.get("transparency"))
    write_page(subject, path, overwrite)
    return None


_FRAME = (
    '<iframe title="saltree inspector" sandbox="allow-scripts allow-downloads" '
    'style="width: 100%; height: 780px; border: 0" srcdoc="{}"></iframe>'
)


class _Keywords(dict[str, Any]):
    def __missing__(self, kind: str) -> Any:
        marks = self["marks"]
        return {
            "clicks": [[*mark["point"], mark["label"]] for mark in marks if "point" in mark],
            "box": next((mark["box"] for mark in marks[::-1] if "box" in mark), None),
            "foreground": [mark["line"] for mark in marks if "line" in mark and mark["label"]],
            "background": [mark["line"] for mark in marks if "line" in mark and not mark["label"]],
        }[kind]


class Inspector:
    """The inspector as a notebook shows it. `saltree.inspect` returns one if it gets no path.

    With the extra ``notebook`` it is live: what you choose or mark in it can be read here. Without
    that extra it is the page of the file, and reading from it raises `OptionError`.

    Parameters
    ----------
    subject : Subject
        The graph with its picture and true mask, as `saltree.inspect` has read them.
    marks : path, optional
        The file of its marks.
    transparency : bool, optional
        The option that the picture was read with.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 20)
    >>> view = saltree.inspect(h)
    >>> view.nodes = [0, 1]
    >>> int(view.mask().sum()) == h.nodes[0]["area"] + h.nodes[1]["area"]
    True
    """

    def __init__(
        self, subject: Subject, marks: PathLike | None = None, transparency: bool | None = None
    ) -> None:
        self._data = page_data(subject)
        self._subject = subject.encoded(transparency)
        self._widget: Any = None
        if find_spec("anywidget"):
            from saltree.viz.inspector.widget import InspectorWidget

            picture = Path(self._data["title"]).stem, subject.graph.image_shape
            file = None if marks is None else MarkFile(Path(marks).absolute(), *picture)
            self._widget = InspectorWidget(self._subject, self._data, file)
            weakref.finalize(self, self._widget.abandon).atexit = False
        elif marks is not None:
            raise OptionError(missing_extra("marks=", "anywidget", "notebook"))

    @property
    def graph(self) -> Hierarchy:
        """The graph that is shown. If a model ran for the inspector, it is that model's result."""
        return self._subject.graph

    @property
    def widget(self) -> Any:
        """The Jupyter widget, for layouts and to ``observe`` its ``nodes`` or ``selection``."""
        with self._live() as widget:
            widget.is_expected = True
            return widget

    @property
    def nodes(self) -> list[int]:
        """The chosen nodes, the latest last. Set it to choose from Python."""
        with self._live() as widget:
            return list(widget.nodes)

    @nodes.setter
    def nodes(self, nodes: list[int]) -> None:
        with self._live() as widget:
            widget.choose(nodes, is_selecting=False)

    @property
    def marks(self) -> dict[str, Any]:
        """The marks as keywords of `saltree.select` and `saltree.correct`, in plain JSON.

        Its one key, ``marks``, has them in their order. To get one kind, look up ``clicks``,
        ``box``, ``foreground`` or ``background``.
        """
        with self._live() as widget:
            return _Keywords(marks=copy.deepcopy(widget.marks))

    def selection(self) -> Floats | None:
        """Return the result of `saltree.select` that the page shows.

        Returns
        -------
        ndarray of float32, H x W, or None
            In 0-1. Without marks it is None.
        """
        with self._live() as widget:
            selection: Floats | None = widget.selected()
        return selection

    def mask(self) -> Bools:
        """Return what you have selected or chosen.

        Returns
        -------
        ndarray of bool, H x W
            The selection above 0.5, or the pixels of the chosen nodes. Where there are both, it is
            the selection only in the view Selection.

        Raises
        ------
        OptionError
            If nothing is marked or chosen, as after a restart of the kernel.
        """
        with self._live() as widget:
            nodes = widget.nodes
            if widget.marks and (widget.is_selecting or not nodes):
                return np.asarray(widget.selected() > 0.5)
        if not nodes:
            raise OptionError(
                "nothing is marked or chosen in this inspector, so it has no mask; "
                "it starts empty each time that its cell runs, unless marks= names a file"
            )
        regions = Regions(self.graph)
        return paint_rows(regions, list(map(regions.row, nodes)), self._subject.guide)

    def refresh(
        self,
        *,
        labels: Any = None,
        cut: Iterable[int] | None = None,
        proposals: Iterable[SalientObject] | None = None,
    ) -> None:
        """Show the graph as it is now, with the same view, zoom, cut, choice and marks.

        Parameters
        ----------
        labels, cut, proposals : optional
            New ones to show, as in `saltree.inspect`.

        Raises
        ------
        OptionError
            If the inspector is not live.
        HierarchyError
            If an edit has broken the hierarchy.
        """
        with self._live() as widget:
            subject = self._subject.showing(labels, cut, proposals)
            self._subject, self._data = subject, page_data(subject)
            widget.nodes = [node for node in widget.nodes if node in self.graph]
            widget.data = self._data
            widget.answer(anew=True)

    @contextmanager
    def _live(self) -> Iterator[Any]:
        """Yield the widget, once it has heard all that was done in the page."""
        if self._widget is None:
            raise OptionError(missing_extra("a live inspector", "anywidget", "notebook"))
        self._widget.catch_up()
        with self._widget.lock:
            yield self._widget

    def _repr_mimebundle_(self, **keywords: Any) -> Any:
        if self._widget is None:
            return {"text/html": _FRAME.format(html.escape(page_text(self._data)))}
        return self.widget._repr_mimebundle_(**keywords)

    def __repr__(self) -> str:
        return f"<Inspector of {self._subject.title!r}: a notebook shows it; a path writes a page>"
