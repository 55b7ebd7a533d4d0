"""Models by name, and all else that stands for a model."""

from __future__ import annotations

import os
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from functools import cache
from typing import TypeAlias, overload

from saltree._internal.files import PathLike
from saltree._internal.options import check_choice
from saltree._internal.parts import walk
from saltree.cues import Cue
from saltree.errors import OptionError
from saltree.graph import Hierarchy
from saltree.models.base import BaseModel, Model
from saltree.models.boosted import BOOSTED
from saltree.models.compact import COMPACT
from saltree.models.dino import DINO
from saltree.models.function import FunctionModel, Unscored
from saltree.models.learned import Learned
from saltree.models.logistic import LOGISTIC
from saltree.models.model_file import load_model
from saltree.models.recipe import Shipped
from saltree.models.vilaplana import SOHModel, hp, soh

#: A model, its name or its file; a cue; or a function of a hierarchy.
ModelLike: TypeAlias = Model | str | PathLike | Cue | Callable[..., Hierarchy]

DEFAULT_MODEL = "compact"
MODELS: dict[str, Shipped | BaseModel] = {
    "compact": COMPACT,
    "boosted": BOOSTED,
    "dino": DINO,
    "logistic": LOGISTIC,
    "soh": soh,
    "hp": hp,
    "none": Unscored(),
}


@overload
def get_model(model: Model | str | PathLike | Cue) -> Model: ...
@overload
def get_model(model: Callable[..., Hierarchy]) -> BaseModel: ...
def get_model(model: ModelLike) -> BaseModel:
    """Return a model by its name, or from its file.

    Parameters
    ----------
    model : {"compact", "boosted", "dino", "logistic", "soh", "hp"}, path, Model or Cue
        A cue stands for "soh" with that cue.

    Returns
    -------
    Model
        It shows its settings when printed, and `Model.replace` gives a changed copy.

    Raises
    ------
    OptionError
        For an unknown name, and for a trained cue, which needs the tree and fusion of its model.

    Examples
    --------
    >>> import saltree
    >>> saltree.models.get_model("boosted").builder.n_regions
    200
    """
    if isinstance(model, BaseModel):
        return model
    if isinstance(model, type):
        raise OptionError(f"{model.__name__} is a class; pass {model.__name__}()")
    if isinstance(model, Cue):
        if any(isinstance(part, Learned) for part in walk(model)):
            raise OptionError(
                "this cue is part of a trained model, and alone it would run on another tree and "
                "fusion; pass a changed copy of that model, as in model.replace(cue=model.cue * x)"
            )
        return SOHModel(cue=model, name=model.name)
    if callable(model):
        return FunctionModel(function=model)
    if is_model_file(model):
        return load_model(model)
    check_choice("model", model, [*MODELS, "FILE.json"])
    named = _named(str(model))
    # The record is a dict, and a change to it must not reach the next caller.
    return replace(named, training=deepcopy(named.training)) if isinstance(named, Model) else named


def is_model_file(model: object) -> bool:
    return isinstance(model, os.PathLike) or (
        isinstance(model, str) and model.lower().endswith(".json")
    )


@cache
def _named(name: str) -> BaseModel:
    entry = MODELS[name]
    return load_model(entry.weights) if isinstance(entry, Shipped) else entry
