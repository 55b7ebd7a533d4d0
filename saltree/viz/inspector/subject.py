"""What an inspector looks at: a graph, and what is known of it beside its nodes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from saltree.errors import OptionError
from saltree.graph import Hierarchy
from saltree.image import ImageLike, Picture
from saltree.image.decode.sources import file_name
from saltree.image.masks import Mask, MaskLike, MaskValues
from saltree.io.sources import SourceReader
from saltree.models import get_model
from saltree.models.saliency import checked_options, scored_graph


@dataclass(frozen=True)
class Subject:
    graph: Hierarchy
    title: str
    #: The name of the model, if it ran for this page. Otherwise the graph has to tell.
    model: str | None
    #: The full-size picture, and the true mask.
    guide: Picture | None
    truth: Mask | None

    @classmethod
    def open(
        cls,
        source: ImageLike | Hierarchy,
        reader: SourceReader,
        options: dict[str, Any],
        title: str | None = None,
        guide: ImageLike | None = None,
        mask: MaskLike | None = None,
        object_values: MaskValues = None,
        ignore_values: MaskValues = None,
    ) -> Self:
        options, truth = checked_options(options), None
        if mask is not None:
            truth = Mask.read(mask, object_values=object_values, ignore_values=ignore_values)
        elif object_values is not None or ignore_values is not None:
            raise OptionError("object_values= and ignore_values= need mask=")
        if title is None:
            title = Path(file_name(source) or file_name(guide) or "Hierarchy").name
        read = reader(source)
        if guide is not None:
            guide = Picture.read(guide, transparency=reader.transparency)
        elif not isinstance(read, Hierarchy):
            guide = read
        h, model = scored_graph(read, **options), get_model(**options)
        colors = None if guide is None else h.picture.read_guide(guide)
        return cls(h, title, model.name if model.scores and h is not read else None, colors, truth)
