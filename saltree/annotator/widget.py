"""The Python end of the annotator. annotator.js, among the inspector's scripts, is the other."""

from typing import Any

import traitlets

from saltree.analysis import proposals
from saltree.annotator.folder import MarkedFolder, instances
from saltree.annotator.objects import packed
from saltree.errors import ImageError
from saltree.graph import Regions
from saltree.graph.cut import label_image
from saltree.graph.schema import TREE
from saltree.interactive.mark_file import PlainMark
from saltree.viz.inspector.data import picture_data
from saltree.viz.inspector.images import find_atoms, pack_raster, page_grid
from saltree.viz.inspector.link import LinkedWidget
from saltree.viz.inspector.page import bundle, markup

_PROPOSALS = 30


class AnnotatorWidget(LinkedWidget):
    _esm = bundle("annotator.js")
    calls = ("show", "edit", "answer", "fill")

    classes = traitlets.List(traitlets.Unicode()).tag(sync=True)
    names = traitlets.List(traitlets.Unicode()).tag(sync=True)
    labelled = traitlets.List(traitlets.Unicode()).tag(sync=True)
    #: The name of the picture that is shown, and its marks.
    picture = traitlets.Unicode().tag(sync=True)
    marks = traitlets.List(traitlets.Dict()).tag(sync=True)
    #: The answer to those "marks": the "names" of the objects, and the "pixels" that number them.
    objects = traitlets.Dict().tag(sync=True)

    def __init__(self, folder: MarkedFolder) -> None:
        self._folder = folder
        names = list(folder.paths)
        super().__init__(markup=markup("annotator.html"), classes=folder.classes, names=names)
        # Open where the work stopped. A damaged picture must not keep the others from being seen.
        for name in [*folder.latest()[:1], *names]:
            try:
                self.show(name)
                break
            except ImageError:
                if name == names[-1]:
                    raise

    def show(self, name: str) -> None:
        self._folder.file(name).read()  # refuses the marks of another picture
        regions, guide = Regions(self._folder.graph(name)), self._folder.guide(name)
        atoms = find_atoms(regions, guide)
        data = picture_data(regions, guide, atoms, proposals=_proposals(regions))
        with self.hold_sync():
            self._show_objects(name)
            self.picture, self.data = name, data

    def edit(self, before: list[PlainMark], after: list[PlainMark], name: str) -> None:
        marks = self._folder.file(name).edit(before, after)
        if name == self.picture:
            self.marks = marks

    def answer(self) -> None:
        """Show the objects of the marks as they are saved, by this widget or any other."""
        self._show_objects(self.picture)

    def fill(self, name: str) -> list[PlainMark]:
        return self._folder.fill(name)

    def leave(self, page: str) -> None:
        super().leave(page)
        self._folder.forget()  # a notebook keeps the annotator of each run of its cell

    def _show_objects(self, name: str) -> None:
        contents = self._folder.answered(name)
        marks = contents["marks"]
        if (name, marks) != (self.picture, self.objects.get("marks")):
            pixels = pack_raster(instances(contents, page_grid(contents["shape"]).sample))
            self.objects = {"marks": marks, "names": list(contents["masks"]), "pixels": pixels}
        self.labelled, self.marks = self._folder.labelled(), marks


def _proposals(regions: Regions) -> list[dict[str, Any]]:
    """Return each with the mask that accepts it."""
    found = proposals(regions.graph, _PROPOSALS) if regions.structure == TREE else []
    shown = []
    for each in found:
        mask = packed(label_image(regions, regions.nodes == each.node, regions.nodes) >= 0)
        shown.append({"rows": [regions.row(each.node)], "score": each.score, "mask": mask})
    return shown
