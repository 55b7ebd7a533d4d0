"""The Python end of the live inspector. web/widget.js is the other."""

import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np
import traitlets

from saltree._internal.types import Floats
from saltree.errors import OptionError, SaltreeError
from saltree.graph import Regions
from saltree.interactive.mark_file import MarkFile, PlainMark, merged
from saltree.interactive.select import select
from saltree.viz.inspector.images import page_raster
from saltree.viz.inspector.link import LinkedWidget
from saltree.viz.inspector.page import bundle, markup
from saltree.viz.inspector.subject import Subject


class InspectorWidget(LinkedWidget):
    _esm = bundle("widget.js")
    calls = ("edit", "choose", "answer")

    nodes = traitlets.Any([]).tag(sync=True)
    #: Whether the page is in the view Selection.
    is_selecting = traitlets.Bool().tag(sync=True)
    marks = traitlets.List(traitlets.Dict()).tag(sync=True)
    #: The answer to those "marks": the "pixels" that they select, or a "problem".
    selection = traitlets.Dict().tag(sync=True)

    def __init__(self, subject: Subject, data: dict[str, Any], file: MarkFile | None) -> None:
        self.subject, self._file = subject, file
        self._selected = b""  # deflated, since a notebook keeps the value of each cell that it ran
        marks = file.read()["marks"] if file else []
        text = markup("inspector.html", data["title"])
        super().__init__(markup=text, data=data, marks=marks, is_selecting=bool(marks))

    def edit(self, before: list[PlainMark], after: list[PlainMark]) -> None:
        file = self._file
        self.marks = file.edit(before, after) if file else merged(self.marks, before, after)

    def choose(self, nodes: list[int], is_selecting: bool) -> None:
        with self.hold_sync():
            self.nodes, self.is_selecting = nodes, is_selecting

    def answer(self, *, anew: bool = False) -> None:
        """Show what the marks select, unless that is shown."""
        if self.selection.get("marks", []) == self.marks and not anew:
            return
        shown: dict[str, Any] = {"marks": self.marks}
        try:
            if self.marks:
                selected = select(self.subject.graph, self.marks, guide=self.subject.guide)
                self._selected = zlib.compress(selected.tobytes(), 1)
                shown["pixels"] = page_raster(selected > 0.5)
        except SaltreeError as error:
            shown["problem"] = str(error)
        self.selection = shown

    def selected(self) -> Floats | None:
        """Return the selection that the page shows."""
        self.answer()
        if "problem" in self.selection:
            raise OptionError(f"the marks select nothing: {self.selection['problem']}")
        if not self.marks:
            return None
        values = np.frombuffer(bytearray(zlib.decompress(self._selected)), np.float32)
        return values.reshape(self.subject.graph.image_shape)

    @traitlets.validate("nodes")
    def _regions_only(self, proposal: Any) -> list[int]:
        nodes, regions = proposal["value"], Regions(self.subject.graph)
        if not isinstance(nodes, Iterable):
            raise OptionError(f"nodes is a list of regions; got {nodes!r:.60}")
        return list(dict.fromkeys(int(regions.nodes[regions.row(node)]) for node in nodes))
