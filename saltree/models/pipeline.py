"""From a picture or a graph, a model and its options, to a saliency map."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal, Self, overload

from saltree._internal.types import Floats
from saltree.builders.registry import BuilderLike
from saltree.cues.layer import may_read_layers
from saltree.errors import OptionError, StructureError
from saltree.graph import Hierarchy
from saltree.graph.schema import SALIENCY
from saltree.image import ImageLike, Layers
from saltree.image.layer_sources import layer_sources
from saltree.image.layered import CHANNELS, layers_of, read_layered
from saltree.io.sources import SourceReader
from saltree.models.base import BaseModel, refuse_for_built
from saltree.models.function import Unscored
from saltree.models.registry import DEFAULT_MODEL, ModelLike, get_model
from saltree.models.scoring import render

# For these, None means that the option was not given.
_OPTIONAL = ("hierarchy", "builder", "preset")
_FOR_READING = ("layers", "transparency")
_COLORS_ONLY = (
    "this model's tree and cue read only the colors; use a cue on a layer, such as "
    "saltree.cues.Layer, or set the layer_weights of a bpt"
)


@cache  # once, and not for each picture of a folder
def _tell_of_unused_channels() -> None:
    logging.getLogger("saltree").warning("A picture has further channels, but %s", _COLORS_ONLY)


@contextmanager
def blaming_builder() -> Iterator[None]:
    """Make a wrong kind of hierarchy an error of the options, since no picture would do."""
    try:
        yield
    except StructureError as error:
        raise OptionError(f"this model does not go with this builder: {error}") from error


@dataclass(frozen=True)
class Pipeline:
    """A model as a caller has asked for it, which takes pictures and graphs alike."""

    model: BaseModel
    #: The options that were given for building, which a graph that is already built would ignore.
    for_building: tuple[str, ...] = ()
    #: Leave a hierarchy that is already scored as it is.
    keeps_scores: bool = False
    read: SourceReader = field(default_factory=SourceReader)

    @classmethod
    def of(cls, model: ModelLike = DEFAULT_MODEL, **options: Any) -> Self:
        layers, transparency = (options.pop(name, None) for name in _FOR_READING)
        read = SourceReader(layer_sources(layers), transparency)
        options = {k: v for k, v in options.items() if v is not None or k not in _OPTIONAL}
        changed = get_model(model).replace(**options)
        return cls(changed, tuple(changed.building_options(options)), read=read)

    @classmethod
    def for_files(cls, options: Mapping[str, Any]) -> Self:
        """Like `of`, but a scored graph is scored anew only if there are options."""
        return replace(cls.of(**options), keeps_scores=options.keys() <= set(_FOR_READING))

    def reading(self, read: SourceReader) -> Self:
        """Return the pipeline for one picture of a folder, whose layers `read` adds."""
        return replace(self, read=read)

    @property
    def scores(self) -> bool:
        return not isinstance(self.model, Unscored)

    @property
    def uses_layers(self) -> bool:
        """Whether a layer can change the map."""
        return getattr(self.model.builder, "layer_weights", 0) != 0 or may_read_layers(self.model)

    def check_uses(self, layers: Mapping[str, Any] | None) -> None:
        """Refuse layers where only a map is wanted, and they could not change it."""
        if layers and not self.uses_layers:
            raise OptionError(f"the layers would change nothing: {_COLORS_ONLY}")

    def graph(self, image: ImageLike | Hierarchy) -> Hierarchy:
        """Return the scored graph of a picture, or of a copy of a hierarchy."""
        return self._graph(self.read(image))

    def _graph(self, image: ImageLike | Hierarchy) -> Hierarchy:
        if not isinstance(image, Hierarchy):
            with blaming_builder():
                return self.model._of_picture(image)
        refuse_for_built(self.for_building)
        is_scored = any(SALIENCY in data for data in image.nodes.values())
        if not self.scores or (self.keeps_scores and is_scored):
            return image
        return self.model(image.copy())

    def open(self, source: ImageLike | Hierarchy) -> Hierarchy:
        """Like `graph`, but without options even an unscored hierarchy stays as it is."""
        source = self.read(source)
        return (
            source if self.keeps_scores and isinstance(source, Hierarchy) else self._graph(source)
        )

    def __call__(
        self, image: ImageLike | Hierarchy, guide: ImageLike | None = None
    ) -> tuple[Floats, Hierarchy]:
        """Return the map and the scored graph."""
        image = self.read(image)
        if guide is not None:
            guide = read_layered(guide, transparency=self.read.transparency)
        elif not isinstance(image, Hierarchy):
            guide = image
        if CHANNELS in layers_of(image) and not self.uses_layers:
            _tell_of_unused_channels()
        scored = self._graph(image)
        return render(scored, guide=guide), scored

    def map(self, image: ImageLike | Hierarchy, guide: ImageLike | None = None) -> Floats:
        """Return the map alone."""
        return self(image, guide)[0]


@overload
def saliency(
    image: ImageLike | Hierarchy,
    model: ModelLike = ...,
    hierarchy: BuilderLike | None = ...,
    *,
    guide: ImageLike | None = ...,
    layers: Layers | None = ...,
    transparency: bool | None = ...,
    return_graph: Literal[False] = ...,
    **options: Any,
) -> Floats: ...
@overload
def saliency(
    image: ImageLike | Hierarchy,
    model: ModelLike = ...,
    hierarchy: BuilderLike | None = ...,
    *,
    guide: ImageLike | None = ...,
    layers: Layers | None = ...,
    transparency: bool | None = ...,
    return_graph: Literal[True],
    **options: Any,
) -> tuple[Floats, Hierarchy]: ...
def saliency(
    image: ImageLike | Hierarchy,
    model: ModelLike = DEFAULT_MODEL,
    hierarchy: BuilderLike | None = None,
    *,
    guide: ImageLike | None = None,
    layers: Layers | None = None,
    transparency: bool | None = None,
    return_graph: bool = False,
    **options: Any,
) -> Floats | tuple[Floats, Hierarchy]:
    """Return the saliency map of a picture.

    Parameters
    ----------
    image : path, PIL image, array or Hierarchy
        A hierarchy, or the path of a saved one, is used with all of its edits, and is not changed.
    model : {"compact", "boosted", "dino", "soh", "hp", "logistic"}, Model, path, Cue or callable
        A cue's scores are averaged along ancestors, as in "soh". Your own ``model(h, ...)``
        returns a hierarchy whose nodes have a ``saliency`` in 0-1, as `saltree.fuse` leaves it.
    hierarchy : {"bpt", "ucm", "object_tree", "pyramid"}, Builder or callable, optional
        The builder, if `image` is a picture. The default is the model's own.
    guide : picture, optional
        The full-size picture of a hierarchy, which the edges of the map then follow.
    layers : dict, optional
        Values beside the colors, by name, as in `saltree.with_layers`. They reach the builder and
        the cues, and stay on the graph. The shipped trained models read only the colors.
    transparency : bool, optional
        Whether the last of two or four channels is alpha. By default its values decide.
    return_graph : bool
        Return the scored hierarchy too.
    **options
        Shorthand for a changed copy of the model: see `saltree.models.Model.replace`.

    Returns
    -------
    saliency : ndarray of float32, H x W
        The map, in 0-1.
    h : Hierarchy
        The scored graph, with `return_graph`.

    Raises
    ------
    OptionError
        If an option is unknown, out of range, or of no use to this model or input.

    Examples
    --------
    >>> import saltree
    >>> saltree.saliency(saltree.demo_photo(), "soh", n_regions=50).shape
    (400, 600)
    """
    pipeline = Pipeline.of(
        model, hierarchy=hierarchy, layers=layers, transparency=transparency, **options
    )
    if not return_graph:
        pipeline.check_uses(layers)
    saliency_map, scored = pipeline(image, guide)
    return (saliency_map, scored) if return_graph else saliency_map
