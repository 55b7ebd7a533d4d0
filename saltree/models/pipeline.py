"""From a model's name and options to a saliency map."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, Self, overload

from saltree._internal.options import check_choice
from saltree._internal.types import Floats
from saltree.builders import bpt
from saltree.errors import OptionError, StructureError
from saltree.graph import Hierarchy
from saltree.graph.schema import FUSION, SIGMA_COLOR
from saltree.image import ImageLike
from saltree.io.sources import read_source
from saltree.models.fusion import SALIENCY, render
from saltree.models.learned import NodeModel
from saltree.models.registry import DEFAULT_MODEL, ModelLike, Step, get_builder, get_model, unscored
from saltree.models.vilaplana import hp, soh

_PAPER_MODEL = {"distance": "emd", "sigma2": 4.0, "sigma_color": SIGMA_COLOR}
#: The options that each preset gives to each step.
PRESETS: dict[str, dict[Step, dict[str, Any]]] = {
    "paper": {
        bpt: {"start": "flat_zones", "cost": "area", "working_size": None},
        soh: _PAPER_MODEL,
        hp: _PAPER_MODEL,
    },
}


@dataclass(frozen=True)
class Pipeline:
    """A builder and a model with their options, looked up once for any number of images."""

    build: partial[Hierarchy]
    score: partial[Hierarchy]
    #: The options that were given for building, which a graph that is already built would ignore.
    for_building: tuple[str, ...] = ()
    #: Leave a hierarchy that is already scored as it is.
    keeps_scores: bool = False

    @classmethod
    def for_files(cls, options: Mapping[str, Any]) -> Self:
        """Like `of`, but a scored graph is scored anew only if there are options."""
        return replace(cls.of(**options), keeps_scores=not options)

    @classmethod
    def of(
        cls,
        model: ModelLike = DEFAULT_MODEL,
        hierarchy: str | Step | None = None,
        preset: str | None = None,
        **options: Any,
    ) -> Self:
        """Look up the steps, and give each option to the one that takes it."""
        scorer, defaults = get_model(model), {}
        usual = scorer.hierarchy if isinstance(scorer, NodeModel) else "bpt"
        builder = get_builder(usual if hierarchy is None else hierarchy)
        if isinstance(scorer, NodeModel) and builder is get_builder(usual):
            defaults = {builder: dict(scorer.hierarchy_options)}
        if preset is not None:
            check_choice("preset", preset, PRESETS)
            defaults = PRESETS[preset]
            if scorer not in defaults:
                raise OptionError(f"this model has no preset {preset!r}")
        _check_known(options, builder, scorer)

        def bound(step: Step) -> partial[Hierarchy]:
            own = {name: options[name] for name in _given(options, step)}
            return partial(step, **defaults.get(step, {}) | own)

        for_building = ["hierarchy"] * (hierarchy is not None)
        for_building += _given(options, builder)
        return cls(bound(builder), bound(scorer), tuple(for_building))

    def graph(self, image: ImageLike | Hierarchy) -> Hierarchy:
        """Return the scored graph of a picture, or of a copy of a hierarchy."""
        image = read_source(image)
        if not isinstance(image, Hierarchy):
            try:
                return self._scored(self.build(image))
            except StructureError as error:  # no picture would do
                raise OptionError(f"this model does not go with this builder: {error}") from error
        if self.for_building:
            raise OptionError(
                f"{self.for_building[0]} is for building, and this hierarchy is already built"
            )
        is_scored = any(SALIENCY in data for data in image.nodes.values())
        if self.score.func is unscored or (self.keeps_scores and is_scored):
            return image
        h = image.copy()
        h.graph.pop(FUSION, None)  # a user's model may leave no record of its own
        return self._scored(h)

    def open(self, source: ImageLike | Hierarchy) -> Hierarchy:
        """Like `graph`, but without options even an unscored hierarchy stays as it is."""
        source = read_source(source)
        return source if self.keeps_scores and isinstance(source, Hierarchy) else self.graph(source)

    def _scored(self, h: Hierarchy) -> Hierarchy:
        scored = self.score(h)
        if not isinstance(scored, Hierarchy):
            raise OptionError(f"a model must return the scored Hierarchy; got {scored!r:.60}")
        return scored

    def __call__(
        self, image: ImageLike | Hierarchy, guide: ImageLike | None = None
    ) -> tuple[Floats, Hierarchy]:
        """Return the map and the scored graph."""
        image = read_source(image)
        if guide is None and not isinstance(image, Hierarchy):
            guide = image
        scored = self.graph(image)
        return render(scored, guide=guide), scored

    def map(self, image: ImageLike | Hierarchy, guide: ImageLike | None = None) -> Floats:
        """Return the map alone."""
        return self(image, guide)[0]


def builder_with(hierarchy: str | Step, options: Mapping[str, Any]) -> partial[Hierarchy]:
    builder = get_builder(hierarchy)
    _check_known(options, builder)
    return partial(builder, **options)


def _option_names(step: Step) -> list[str]:
    return list(inspect.signature(step).parameters)[1:]


def _given(options: Mapping[str, Any], step: Step) -> list[str]:
    return [name for name in _option_names(step) if name in options] if options else []


def _check_known(options: Mapping[str, Any], *steps: Step) -> None:
    known = [name for step in steps if options for name in _option_names(step)]
    for name in options:
        if name not in known:
            raise OptionError(f"unknown option {name!r}; the options are {', '.join(known)}")


@overload
def saliency(
    image: ImageLike | Hierarchy,
    model: ModelLike = ...,
    hierarchy: str | Step | None = ...,
    *,
    guide: ImageLike | None = ...,
    return_graph: Literal[False] = ...,
    **options: Any,
) -> Floats: ...
@overload
def saliency(
    image: ImageLike | Hierarchy,
    model: ModelLike = ...,
    hierarchy: str | Step | None = ...,
    *,
    guide: ImageLike | None = ...,
    return_graph: Literal[True],
    **options: Any,
) -> tuple[Floats, Hierarchy]: ...
def saliency(
    image: ImageLike | Hierarchy,
    model: ModelLike = DEFAULT_MODEL,
    hierarchy: str | Step | None = None,
    *,
    guide: ImageLike | None = None,
    return_graph: bool = False,
    **options: Any,
) -> Floats | tuple[Floats, Hierarchy]:
    """Return the saliency map of an image: float32, H x W, in 0-1.

    Parameters
    ----------
    image : path, PIL image, array or Hierarchy
        A hierarchy, or the path of a saved one, is used with all of its edits, and is not changed.
    model : {"boosted", "dino", "soh", "hp", "logistic"}, model file, NodeModel, Cue or callable
        A cue's scores are averaged along ancestors, as in "soh". Your own ``model(h, ...)``
        returns a hierarchy whose nodes have a ``saliency`` in 0-1, as `saltree.fuse` leaves it.
    hierarchy : {"bpt", "ucm", "pyramid"} or callable, optional
        The builder, if `image` is a picture. The default is the model's own.
    guide : image, optional
        The full-size picture of a hierarchy, which the edges of the map then follow.
    return_graph : bool
        Return the map and the scored hierarchy.
    **options
        Those of the builder and of the model. ``preset="paper"`` follows the paper as closely as
        its text allows, however slow that is.

    Examples
    --------
    >>> import saltree
    >>> saltree.saliency(saltree.demo_photo(), "soh", n_regions=50).shape
    (400, 600)
    """
    saliency_map, scored = Pipeline.of(model, hierarchy, **options)(image, guide)
    return (saliency_map, scored) if return_graph else saliency_map
