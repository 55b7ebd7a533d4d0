"""What an inspector looks at."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from saltree.analysis.objects import SalientObject
from saltree.errors import OptionError
from saltree.graph import Hierarchy
from saltree.image import ImageLike, Layers, Picture
from saltree.image.decode.sources import file_name
from saltree.image.masks import Mask, MaskLike, MaskValues
from saltree.io.sources import read_source
from saltree.models import get_model
from saltree.models.saliency import checked_options, scored_graph
from saltree.viz.inspector.images import label_raster

_decode = lru_cache(maxsize=1)(Picture.read)


@dataclass(frozen=True)
class Subject:
    """A graph, with its full-size picture and its true mask if they are known."""

    graph: Hierarchy
    title: str
    #: The name of the model, if it ran for this page. Otherwise the graph has to tell.
    model: str | None
    #: The picture, or its file's bytes with the `transparency` to read them by.
    photo: Picture | tuple[bytes, bool | None] | None
    truth: Mask | None
    #: A label image, packed for the page.
    labels: dict[str, Any] | None = None
    cut: list[int] | None = None
    proposals: list[SalientObject] | None = None

    @classmethod
    def open(
        cls,
        source: ImageLike | Hierarchy,
        guide: ImageLike | None = None,
        mask: MaskLike | None = None,
        title: str | None = None,
        *,
        object_values: MaskValues = None,
        ignore_values: MaskValues = None,
        layers: Layers | None = None,
        transparency: bool | None = None,
        **options: Any,
    ) -> Self:
        """Read the arguments of `inspect`, and run the model if it has to run."""
        options, truth = checked_options(options), None
        if mask is not None:
            truth = Mask.read(mask, object_values=object_values, ignore_values=ignore_values)
        elif object_values is not None or ignore_values is not None:
            raise OptionError("object_values= and ignore_values= need mask=")
        if title is None:
            title = Path(file_name(source) or file_name(guide) or "Hierarchy").name
        read = read_source(source, layers, transparency)
        h, model = scored_graph(read, **options), get_model(**options)
        photo = read if isinstance(read, Picture) else None
        if guide is not None:
            photo = h.picture.read_guide(Picture.read(guide, transparency=transparency))
        return cls(h, title, model.name if model.scores and h is not read else None, photo, truth)

    @property
    def guide(self) -> Picture | None:
        if isinstance(self.photo, tuple):
            return _decode(self.photo[0], transparency=self.photo[1])
        return self.photo

    def encoded(self, transparency: bool | None) -> Self:
        """Hold a picture's file in place of its pixels. A notebook keeps every cell's value."""
        name = self.guide and self.guide.name
        if not name or not Path(name).is_file():
            return self
        return replace(self, photo=(Path(name).read_bytes(), transparency))

    def showing(
        self,
        labels: Any = None,
        cut: Iterable[int] | None = None,
        proposals: Iterable[SalientObject] | None = None,
    ) -> Self:
        """Add what is to be shown beside the graph. What is not given stays."""
        given: dict[str, Any] = {}
        if labels is not None:
            given["labels"] = label_raster(labels, self.graph.image_shape)
        if cut is not None:
            given["cut"] = list(self.graph.cut(nodes=cut))
        if proposals is not None:
            given["proposals"] = list(proposals) if isinstance(proposals, Iterable) else [None]
            if not all(isinstance(each, SalientObject) for each in given["proposals"]):
                raise OptionError(
                    "proposals= takes a list from saltree.proposals or saltree.top_objects; "
                    f"got {proposals!r:.60}"
                )
        return replace(self, **given)
