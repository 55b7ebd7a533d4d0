"""Models and builders by name."""

import os
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from saltree._internal.files import PathLike
from saltree._internal.options import check_choice
from saltree.builders import BUILDERS
from saltree.cues import Cue
from saltree.graph import Hierarchy
from saltree.models.learned import NodeModel
from saltree.models.model_file import load_model
from saltree.models.vilaplana import hp, soh

#: A builder takes an image, and a model a hierarchy. Further parameters are their options.
Step = Callable[..., Hierarchy]
#: A model's name or file, a cue, or a function of a hierarchy.
ModelLike = str | PathLike | Cue | Step


def unscored(h: Hierarchy) -> Hierarchy:
    """The model "none", which leaves a graph as it is."""
    return h


DEFAULT_MODEL = "boosted"
_FUNCTIONS: dict[str, Step] = {"soh": soh, "hp": hp, "none": unscored}
MODELS = ("boosted", "dino", "logistic", *_FUNCTIONS)


def get_model(model: ModelLike) -> Step:
    """Return a model by its name, or from its file. A cue stands for `soh` with that cue."""
    if isinstance(model, Cue):
        return partial(soh, cue=model)
    if callable(model):
        return model
    if is_model_file(model):
        return load_model(model)
    check_choice("model", model, [*MODELS, "FILE.json"])
    return _FUNCTIONS[model] if model in _FUNCTIONS else _shipped(str(model))


def is_model_file(model: object) -> bool:
    return isinstance(model, os.PathLike) or str(model).lower().endswith(".json")


@cache
def _shipped(name: str) -> NodeModel:
    return load_model(Path(__file__).with_name(f"{name}.json"))


def get_builder(hierarchy: str | Step) -> Step:
    if callable(hierarchy):
        return hierarchy
    check_choice("hierarchy", hierarchy, BUILDERS)
    return BUILDERS[hierarchy]
