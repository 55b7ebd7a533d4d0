"""From a model's name and options to a saliency map."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self, overload

from saltree._options import check_choice
from saltree._types import Floats
from saltree.builders import bpt, ucm
from saltree.errors import OptionError
from saltree.graph import Hierarchy, paint
from saltree.graph.schema import SIGMA_COLOR
from saltree.image import ImageLike, read_image
from saltree.models.fusion import SALIENCY
from saltree.models.vilaplana import hp, soh

#: A builder takes an image, and a model a hierarchy. Further parameters are their options.
Step = Callable[..., Hierarchy]

DEFAULT_MODEL = "soh"
BUILDERS: dict[str, Step] = {"bpt": bpt, "ucm": ucm}
MODELS: dict[str, Step] = {"soh": soh, "hp": hp}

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

    builder: Step
    model: Step
    builder_options: Mapping[str, Any] = field(default_factory=dict)
    model_options: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        model: str | Step = DEFAULT_MODEL,
        hierarchy: str | Step | None = None,
        preset: str | None = None,
        **options: Any,
    ) -> Self:
        """Look up the steps, and give each option to the one that takes it."""
        scorer = _look_up("model", model, MODELS)
        builder = _look_up("hierarchy", "bpt" if hierarchy is None else hierarchy, BUILDERS)
        presets = {} if preset is None else _look_up("preset", preset, PRESETS)
        known = [*option_names(builder), *option_names(scorer)]
        for name in options:
            if name not in known:
                raise OptionError(f"unknown option {name!r}; the options are {', '.join(known)}")
        builder_options, model_options = (
            presets.get(step, {})
            | {key: options[key] for key in option_names(step) & options.keys()}
            for step in (builder, scorer)
        )
        return cls(builder, scorer, builder_options, model_options)

    def __call__(self, image: ImageLike | Hierarchy) -> tuple[Floats, Hierarchy]:
        """Return the map and the scored graph."""
        if isinstance(image, Hierarchy):
            guide, h = None, image.copy()
        else:
            guide = read_image(image)
            h = self.builder(guide, **self.builder_options)
        scored = self.model(h, **self.model_options)
        return paint(scored, SALIENCY, "leaves", guide=guide), scored


def option_names(step: Step) -> list[str]:
    return list(inspect.signature(step).parameters)[1:]


def _look_up(kind: str, value: Any, table: Mapping[str, Any]) -> Any:
    if callable(value):
        return value
    check_choice(kind, value, table)
    return table[value]


@overload
def saliency(
    image: ImageLike | Hierarchy,
    model: str | Step = ...,
    hierarchy: str | Step | None = ...,
    *,
    return_graph: Literal[False] = ...,
    **options: Any,
) -> Floats: ...
@overload
def saliency(
    image: ImageLike | Hierarchy,
    model: str | Step = ...,
    hierarchy: str | Step | None = ...,
    *,
    return_graph: Literal[True],
    **options: Any,
) -> tuple[Floats, Hierarchy]: ...
def saliency(
    image: ImageLike | Hierarchy,
    model: str | Step = DEFAULT_MODEL,
    hierarchy: str | Step | None = None,
    *,
    return_graph: bool = False,
    **options: Any,
) -> Floats | tuple[Floats, Hierarchy]:
    """Return the saliency map of an image: float32, H x W, in 0-1.

    Parameters
    ----------
    image : path, PIL image, array or Hierarchy
        A hierarchy is used with all of its edits, and is not changed.
    model : {"soh", "hp"} or callable
        Your own ``model(h, ...)`` returns a hierarchy whose leaves have a ``saliency``.
    hierarchy : {"bpt"} or callable, optional
        The builder, if `image` is a picture.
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
    recipe = Recipe.of(model, hierarchy, **options)
    if isinstance(image, Hierarchy):
        unused = ["hierarchy"] * (hierarchy is not None)
        unused += [name for name in options if name in recipe.builder_options]
        if unused:
            raise OptionError(f"{unused[0]} is for building, and this hierarchy is already built")
    saliency_map, scored = recipe(image)
    return (saliency_map, scored) if return_graph else saliency_map
