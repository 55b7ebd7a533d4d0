"""The Python end of the live inspector. web/widget.js is the other."""

from collections.abc import Iterable
from typing import Any

import anywidget
import numpy as np
import traitlets

from saltree._internal.types import Floats
from saltree.errors import OptionError, SaltreeError
from saltree.graph import Regions
from saltree.interactive.select import select
from saltree.viz.inspector.data import Subject
from saltree.viz.inspector.images import page_raster
from saltree.viz.inspector.page import body_text, bundle, style


class InspectorWidget(anywidget.AnyWidget):
    _esm = bundle("widget.js")

    markup = traitlets.Unicode().tag(sync=True)
    data = traitlets.Dict().tag(sync=True)
    nodes = traitlets.Any([]).tag(sync=True)
    #: Each is a "tool" (inside, outside or box) with the "pixels" of its path, in the order made.
    marks = traitlets.List(traitlets.Dict()).tag(sync=True)
    #: The answer to those "marks": the "pixels" that they select, or a "problem".
    selection = traitlets.Dict().tag(sync=True)

    def __init__(self, subject: Subject, data: dict[str, Any]) -> None:
        self._subject = subject
        super().__init__(markup=f"<style>{style()}</style>{body_text(data['title'])}", data=data)

    def show(self, data: dict[str, Any]) -> None:
        self.nodes = [node for node in self.nodes if node in self._subject.graph]
        self.data = data
        self._answer()

    def keywords(self) -> dict[str, Any]:
        """Return the marks as `select` and `correct` take them, in plain JSON."""
        found: dict[str, Any] = {"clicks": [], "box": None, "foreground": [], "background": []}
        for mark in self.marks:
            points, inside = np.array(mark["pixels"]), mark["tool"] == "inside"
            if mark["tool"] == "box":
                found["box"] = np.append(points.min(axis=0), points.max(axis=0) + 1).tolist()
            elif len(points) == 1:
                found["clicks"].append([*points[0].tolist(), inside])
            else:
                found["foreground" if inside else "background"].append(points.tolist())
        return found

    def selected(self) -> Floats | None:
        if not self.marks:
            return None
        return select(self._subject.graph, **self.keywords(), guide=self._subject.guide)

    @traitlets.observe("marks")
    def _answer(self, _change: Any = None) -> None:
        try:
            selection = self.selected()
        except SaltreeError as error:  # raised here, it would end in a log that nobody reads
            self.selection = {"marks": self.marks, "problem": str(error)}
            return
        pixels = None if selection is None else page_raster(selection > 0.5)
        self.selection = {"marks": self.marks, "pixels": pixels}

    @traitlets.validate("nodes")
    def _regions_only(self, proposal: Any) -> list[int]:
        nodes, regions = proposal["value"], Regions(self._subject.graph)
        if not isinstance(nodes, Iterable):
            raise OptionError(f"nodes is a list of regions; got {nodes!r:.60}")
        return list(dict.fromkeys(int(regions.nodes[regions.row(node)]) for node in nodes))
