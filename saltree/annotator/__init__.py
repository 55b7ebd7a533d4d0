"""Labelling a folder of pictures, in a notebook."""

from __future__ import annotations

import json
import uuid
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from saltree._internal.files import PathLike
from saltree._internal.messages import missing_extra
from saltree._internal.outputs import check_not_inputs, check_replaceable
from saltree._internal.stamps import Stamp, read_stamp
from saltree.annotator.folder import MarkedFolder
from saltree.datasets import Annotations, read_coco, write_coco
from saltree.datasets.find import Files
from saltree.errors import OptionError
from saltree.interactive.mark_file import PlainMark
from saltree.interactive.marks import MarkLike, two_sided

__all__ = ["Annotator"]

_KINDS = {"classes": False, "instances": True}


class Annotator:
    """Label the objects in a folder of pictures. A notebook shows this as a widget.

    Each mark is saved as it is made, so a new annotator goes on where the last one stopped. Several
    may work on one folder at once. Only the widget needs the extra ``notebook``.

    Parameters
    ----------
    pictures : path, or list of paths
        A folder of pictures or saved graphs, or the files.
    classes : list of str
        The names of the classes, which are numbered from 1 in this order.
    marks : path
        The folder for the marks. Those of ``a.jpg`` are in ``a.marks.json``.
    **options
        Those of `saltree.saliency` that choose the model.

    Raises
    ------
    DatasetError
        If there are no pictures.
    OptionError
        If the classes are not different names, or an option is unknown.

    Examples
    --------
    >>> import tempfile, saltree
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.write_png(f"{folder}/table.png", saltree.demo_photo())
    ...     annotator = saltree.Annotator(folder, ["cup", "spoon"], f"{folder}/marks")
    ...     annotator.add("table", "cup", [(140, 290, True)])
    ...     labels = annotator.annotations("table").labels()
    >>> labels.names[int(labels.values[140, 290])]
    'cup'
    """

    def __init__(
        self, pictures: Files, classes: Iterable[str], marks: PathLike, **options: Any
    ) -> None:
        self._folder = MarkedFolder(pictures, classes, marks, options)
        self._widget: Any = None

    @property
    def names(self) -> list[str]:
        """The name of each picture, which is its path in the folder without the suffix."""
        return list(self._folder.paths)

    @property
    def labelled(self) -> list[str]:
        """The names of the pictures that have marks."""
        with self._in_step() as folder:
            return folder.labelled()

    @property
    def widget(self) -> Any:
        """The Jupyter widget, for layouts. Its ``picture`` is the name of the one that it shows."""
        if self._widget is None:
            if not find_spec("anywidget"):
                raise OptionError(missing_extra("the annotator's widget", "anywidget", "notebook"))
            from saltree.annotator.widget import AnnotatorWidget

            self._widget = AnnotatorWidget(self._folder)
            weakref.finalize(self, self._widget.abandon).atexit = False
        self._widget.is_expected = True
        return self._widget

    def add(self, name: str, class_name: str, marks: Iterable[MarkLike]) -> None:
        """Add an object to a picture, as marks in the widget do.

        Parameters
        ----------
        name : str
            One of the `names`.
        class_name : str
            One of the classes.
        marks : list
            Clicks, lines and a box, as `saltree.select` takes them.

        Raises
        ------
        OptionError
            If the picture or the class is unknown, or a mark has another form.
        """
        with self._in_step() as folder:
            file, given = folder.file(name), list(marks)
            if class_name not in folder.classes:
                raise OptionError(f"the classes are {folder.classes}; got {class_name!r}")
            if any(mark.kind == "mask" for mark in two_sided(file.shape, given)):
                raise OptionError("an object takes clicks, lines and a box, and no masks")
            owner = {"object": uuid.uuid4().hex[:8], "class": class_name}
            file.edit([], [owner | _plain(mark) for mark in given])

    def annotations(self, name: str) -> Annotations:
        """Return the objects of a picture at full size, as the widget shows them.

        Parameters
        ----------
        name : str
            One of the `names`.

        Returns
        -------
        saltree.datasets.Annotations
            Its ``masks()`` do not overlap, since a smaller object hides a larger one. Its
            ``labels()`` are an image of the classes, with 0 for the background.

        Raises
        ------
        OptionError
            If the picture is unknown, or has objects of a class that is not listed.
        """
        with self._in_step() as folder:
            return folder.annotations(name)

    def write(self, folder: PathLike, *, overwrite: bool = False) -> None:
        """Write the masks and a COCO file of all pictures that have marks.

        Parameters
        ----------
        folder : path
            It gets ``coco.json``, and the label images ``classes/NAME.png`` and
            ``instances/NAME.png``. Those of a picture that has since lost its marks are removed.
        overwrite : bool
            Also replace files that saltree did not write, or that have been changed since.

        Raises
        ------
        OptionError
            If no picture has marks, or one has objects of a class that is not listed.
        DatasetError
            If another file is in the way. Nothing is written then.
        """
        with self._in_step() as marked:
            found = {name: marked.annotations(name) for name in marked.labelled()}
        if not found:
            raise OptionError("no picture has marks yet, so there is nothing to write")
        coco = Path(folder, "coco.json")
        files = {Path(folder, k, f"{name}.png"): (name, k) for name in found for k in _KINDS}
        check_not_inputs(files, marked.paths.values())
        for path in (coco, *files):
            check_replaceable(path, "labels" if path in files else "coco", overwrite)
        listed = read_coco(coco) if read_stamp(coco) == Stamp("coco") else []
        earlier = {Path(each.file_name).with_suffix("").as_posix() for each in listed}
        for path, (name, kind) in files.items():
            found[name].labels(instances=_KINDS[kind]).write(path, overwrite=overwrite)
        for name in earlier & marked.paths.keys() - found.keys():
            for path in (Path(folder, kind, f"{name}.png") for kind in _KINDS):
                if read_stamp(path) == Stamp("labels"):
                    path.unlink()
        write_coco(coco, found.values(), overwrite=overwrite)

    @contextmanager
    def _in_step(self) -> Iterator[MarkedFolder]:
        """Yield the folder once it has all that was done in the page, and then update the page."""
        if self._widget is None:
            yield self._folder
            return
        self._widget.catch_up()
        with self._widget.lock:
            yield self._folder
            self._widget.answer()

    def _repr_mimebundle_(self, **keywords: Any) -> Any:
        return self.widget._repr_mimebundle_(**keywords)

    def __repr__(self) -> str:
        labelled, total = len(self._folder.labelled()), len(self._folder.paths)
        return f"<Annotator: {labelled} of {total} pictures have marks>"


def _plain(mark: Any) -> PlainMark:
    fields = dict(mark) if hasattr(mark, "keys") else {"point": mark[:2], "label": bool(mark[2])}
    return dict(json.loads(json.dumps(fields, default=lambda value: np.asarray(value).tolist())))
