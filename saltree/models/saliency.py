"""The recipe of a saliency map: read, build, score, fuse, paint."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any, Literal, overload

from saltree._internal.types import Floats
from saltree.builders.base import BuilderLike
from saltree.cues.layer import may_read_layers
from saltree.errors import OptionError, StructureError
from saltree.graph import Hierarchy
from saltree.image import ImageLike, Layers, Picture
from saltree.image.layers import CHANNELS
from saltree.io.sources import read_source
from saltree.models.fusion.fuse import render
from saltree.models.model import Model
from saltree.models.options import check_for_built
from saltree.models.shipped import DEFAULT_MODEL, ModelLike, get_model

_COLORS_ONLY = (
    "this model's tree and cue read only the colors; use a cue on a layer, such as "
    "saltree.cues.Layer, or set the layer_weights of a bpt"
)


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
        The scored graph, with `return_graph`. ``h.graph["expected_iou"]`` estimates how right the
        map is.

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
    options["hierarchy"] = hierarchy
    model = get_model(model, **options)
    if not return_graph:
        check_uses_layers(model, layers)

    source = read_source(image, layers, transparency)
    with _checked(source, model, options):
        h = source.copy() if isinstance(source, Hierarchy) else model.build(source)
        regions = model.score(h)
        model.fuse(regions)
    saliency_map = render(regions, guide=_guide(source, guide, transparency))

    return (saliency_map, regions.graph) if return_graph else saliency_map


def scored_graph(source: Picture | Hierarchy, **options: Any) -> Hierarchy:
    """Do as `saliency` does, but paint no map. Without options, a graph stays as it is."""
    if isinstance(source, Hierarchy) and not options:
        return source
    model = get_model(**options)
    with _checked(source, model, options):
        return model(source.copy() if isinstance(source, Hierarchy) else model.build(source))


def checked_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Check the options for many pictures before the first, and read a model's file only once."""
    model = get_model(options.get("model", DEFAULT_MODEL))
    model.replace(**{name: value for name, value in options.items() if name != "model"})
    return {**options, "model": model} if options else {}


@contextmanager
def _checked(
    source: Picture | Hierarchy, model: Model, options: Mapping[str, Any]
) -> Iterator[None]:
    """Refuse the options that do not go with this kind of source."""
    if isinstance(source, Hierarchy):
        check_for_built(model, options)
        yield
        return
    if CHANNELS in source.layers and model.scores and not _uses_layers(model):
        _tell_of_unused_channels()
    with blaming_builder():
        yield


@contextmanager
def blaming_builder() -> Iterator[None]:
    """Make a wrong kind of hierarchy an error of the options, since no picture would do."""
    try:
        yield
    except StructureError as error:
        raise OptionError(f"this model does not go with this builder: {error}") from error


def _guide(
    source: Picture | Hierarchy, guide: ImageLike | None, transparency: bool | None
) -> Picture | None:
    if guide is not None:
        return Picture.read(guide, transparency=transparency)
    return None if isinstance(source, Hierarchy) else source


def check_uses_layers(model: Model, layers: Mapping[str, Any] | None) -> None:
    """Refuse layers where only a map is wanted, and they could not change it."""
    if layers and not _uses_layers(model):
        raise OptionError(f"the layers would change nothing: {_COLORS_ONLY}")


def _uses_layers(model: Model) -> bool:
    return getattr(model.builder, "layer_weights", 0) != 0 or may_read_layers(model)


@cache  # once, and not for each picture of a folder
def _tell_of_unused_channels() -> None:
    logging.getLogger("saltree").warning("A picture has further channels, but %s", _COLORS_ONLY)
