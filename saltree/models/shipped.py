"""Models by name, and all else that stands for a model."""

from __future__ import annotations

import os
from collections.abc import Callable
from copy import copy, deepcopy
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from saltree._internal.files import PathLike
from saltree._internal.options import check_choice
from saltree._internal.parts import OwnFunction, function_name, set_field
from saltree.cues import Cue
from saltree.errors import OptionError
from saltree.graph import Hierarchy
from saltree.models.files.model_file import load_model
from saltree.models.learned.cue import holds_learned
from saltree.models.model import Model
from saltree.models.vilaplana import hp, soh

#: A model, its name or its file; a cue; or a function of a hierarchy.
ModelLike: TypeAlias = Model | str | PathLike | Cue | Callable[..., Hierarchy]

DEFAULT_MODEL = "compact"
WEIGHTS = Path(__file__).with_name("weights")
#: Each model by its name. A trained one is an ordinary model file.
MODELS: dict[str, Model | Path] = {
    "compact": WEIGHTS / "compact.json",
    "boosted": WEIGHTS / "boosted.json",
    "dino": WEIGHTS / "dino.json",
    "logistic": WEIGHTS / "logistic.json",
    "soh": soh,
    "hp": hp,
    "none": Model(cue=None, name="none"),
}


def get_model(model: ModelLike = DEFAULT_MODEL, **options: Any) -> Model:
    """Return a model by its name, or from its file.

    Parameters
    ----------
    model : {"compact", "boosted", "dino", "logistic", "soh", "hp"}, path, Model, Cue or callable
        A cue stands for "soh" with that cue, and a function for a `Model` with that ``function``.
    **options
        Those of `Model.replace`, for a changed copy.

    Returns
    -------
    Model
        It shows its settings when printed.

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
    return _as_model(model).replace(**options)


def _as_model(model: ModelLike) -> Model:
    if isinstance(model, Model):
        return model
    if isinstance(model, type):
        raise OptionError(f"{model.__name__} is a class; pass {model.__name__}()")
    if isinstance(model, Cue):
        if holds_learned(model):
            raise OptionError(
                "this cue is part of a trained model, and alone it would run on another tree and "
                "fusion; pass a changed copy of that model, as in model.replace(cue=model.cue * x)"
            )
        return replace(soh, cue=model, name=model.name)
    if callable(model):
        return Model(cue=None, function=OwnFunction(model), name=function_name(model))
    if is_model_file(model):
        return load_model(model)
    check_choice("model", model, [*MODELS, "FILE.json"])
    named = copy(_named(str(model)))
    # The record is a dict, and a change to it must not reach the next caller.
    set_field(named, "training", deepcopy(named.training))
    return named


def is_model_file(model: object) -> bool:
    return isinstance(model, os.PathLike) or (
        isinstance(model, str) and model.lower().endswith(".json")
    )


@cache
def _named(name: str) -> Model:
    entry = MODELS[name]
    return load_model(entry) if isinstance(entry, Path) else entry
