"""From a model's name and options to a saliency map."""

import inspect
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal, Self, TypeGuard, overload

from saltree._files import PathLike
from saltree._options import check_choice
from saltree._types import Bytes, Floats
from saltree.builders import BUILDERS, bpt
from saltree.cues import Cue
from saltree.errors import OptionError, StructureError
from saltree.graph import Hierarchy
from saltree.graph.schema import SIGMA_COLOR
from saltree.image import ImageLike, read_image
from saltree.io.archive import SUFFIX, load
from saltree.models.fusion import render
from saltree.models.learned import NodeModel
from saltree.models.model_file import load_model
from saltree.models.vilaplana import hp, soh

#: A builder takes an image, and a model a hierarchy. Further parameters are their options.
Step = Callable[..., Hierarchy]
ModelLike = str | PathLike | Cue | Step

DEFAULT_MODEL = "boosted"
TRAINED = ("boosted", "dino", "logistic")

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
class Recipe:
    """A builder and a model with their options, looked up once for any number of images."""

    build: partial[Hierarchy]
    score: partial[Hierarchy]
    #: The options that were given for building, which a graph that is already built would ignore.
    for_building: tuple[str, ...] = ()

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
        builder = _get_builder(usual if hierarchy is None else hierarchy)
        if isinstance(scorer, NodeModel) and builder is _get_builder(usual):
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
        h = image.copy()
        if self.score.func is not unscored:
            h.graph.pop("fusion", None)  # a user's model may leave no record of its own
        return self._scored(h)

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


def unscored(h: Hierarchy) -> Hierarchy:
    """The model "none", which leaves a graph as it is."""
    return h


FORMULAS: dict[str, Step] = {"soh": soh, "hp": hp, "none": unscored}
MODELS = (*TRAINED, *FORMULAS)


def get_model(model: ModelLike) -> Step:
    """Return a model by its name, or from its file. A cue stands for `soh` with that cue."""
    if isinstance(model, Cue):
        return partial(soh, cue=model)
    if callable(model):
        return model
    if is_model_file(model):
        return load_model(model)
    check_choice("model", model, [*MODELS, "FILE.json"])
    return FORMULAS[model] if model in FORMULAS else _shipped(str(model))


def is_model_file(model: object) -> bool:
    return isinstance(model, os.PathLike) or str(model).lower().endswith(".json")


@cache
def _shipped(name: str) -> NodeModel:
    return load_model(Path(__file__).with_name(f"{name}.json"))


def builder_with(hierarchy: str | Step, options: Mapping[str, Any]) -> partial[Hierarchy]:
    builder = _get_builder(hierarchy)
    _check_known(options, builder)
    return partial(builder, **options)


def _get_builder(hierarchy: str | Step) -> Step:
    if callable(hierarchy):
        return hierarchy
    check_choice("hierarchy", hierarchy, BUILDERS)
    return BUILDERS[hierarchy]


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
    saliency_map, scored = Recipe.of(model, hierarchy, **options)(image, guide)
    return (saliency_map, scored) if return_graph else saliency_map


def is_graph_file(source: object) -> TypeGuard[PathLike]:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == SUFFIX


def read_source(source: ImageLike | Hierarchy) -> Bytes | Hierarchy:
    """Return the pixels of a picture, or a hierarchy, which can be the path of a saved one."""
    if isinstance(source, Hierarchy):
        return source
    return load(source) if is_graph_file(source) else read_image(source)


def open_graph(source: ImageLike | Hierarchy, **options: Any) -> Hierarchy:
    """Return a picture's scored graph. A graph is scored only if there are `options`."""
    source = read_source(source)
    if isinstance(source, Hierarchy) and not options:
        return source
    return Recipe.of(**options).graph(source)
