"""What an inspector looks at: a graph, and what is known of it beside its nodes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from saltree._internal.types import Bytes
from saltree.errors import OptionError
from saltree.graph import Hierarchy
from saltree.graph.operations.paint import read_guide
from saltree.image import ImageLike
from saltree.image.layered import read_layered
from saltree.image.masks import Mask, MaskLike, MaskValues
from saltree.image.streams import file_name
from saltree.io.sources import SourceReader
from saltree.models.function import FunctionModel
from saltree.models.pipeline import Pipeline


@dataclass(frozen=True)
class Subject:
    graph: Hierarchy
    title: str
    #: The name of the model, if it ran for this page. Otherwise the graph has to tell.
    model: str | None
    #: The full-size picture, and the true mask.
    guide: Bytes | None
    truth: Mask | None

    @classmethod
    def open(
        cls,
        source: ImageLike | Hierarchy,
        pipeline: Pipeline,
        title: str | None = None,
        guide: ImageLike | None = None,
        mask: MaskLike | None = None,
        object_values: MaskValues = None,
        ignore_values: MaskValues = None,
    ) -> Self:
        truth = None
        if mask is not None:
            truth = Mask.read(mask, object_values=object_values, ignore_values=ignore_values)
        elif object_values is not None or ignore_values is not None:
            raise OptionError("object_values= and ignore_values= need mask=")
        if title is None:
            title = Path(file_name(source) or file_name(guide) or "Hierarchy").name
        read = pipeline.read(source)
        if guide is not None:
            guide = read_layered(guide, transparency=pipeline.read.transparency)
        elif not isinstance(read, Hierarchy):
            guide = read
        h = pipeline.reading(SourceReader()).open(read)
        colors = None if guide is None else read_guide(guide, h.picture.grid)
        return cls(h, title, None if h is read else _name(pipeline), colors, truth)


def _name(pipeline: Pipeline) -> str | None:
    model = pipeline.model
    if isinstance(model, FunctionModel):
        return getattr(model.function, "__name__", type(model.function).__name__)
    return getattr(model, "name", None)
