"""Trained models as versioned JSON. Loading one runs no code from the file."""

import json
import os
from collections.abc import Iterable
from inspect import signature
from pathlib import Path
from typing import Any

from saltree._internal.files import PathLike, check_format, reading, write_file
from saltree._internal.options import check_number
from saltree.builders import BUILDERS
from saltree.cues.base import CueLike
from saltree.cues.dino import Dino
from saltree.errors import FormatError
from saltree.models.dino import DinoModel
from saltree.models.learned import Learned, NodeModel
from saltree.models.spec import Rebuilder, by_name, describe, own_name

FORMAT, VERSION = "saltree-model", 1


def save_model(model: NodeModel, path: PathLike) -> None:
    """Write a trained model. Your own cues are recorded by name and parameters, not as code.

    Raises
    ------
    FormatError
        If the classifier or the builder cannot be stored as data.
    """
    if not isinstance(model.hierarchy, str):
        raise FormatError(f"the builder {own_name(model.hierarchy)} cannot be stored as data")
    # With the defaults too, so that the file does not depend on those of a later saltree.
    _, *parameters = signature(BUILDERS[model.hierarchy]).parameters.values()
    options = {each.name: each.default for each in parameters} | dict(model.hierarchy_options)
    own: list[Any] = []
    data = {
        "format": FORMAT,
        "version": VERSION,
        "hierarchy": model.hierarchy,
        "hierarchy_options": {k: describe(v, own) for k, v in options.items()},
        "fusion_options": dict(model.fusion_options),
        "reinforcement": model.reinforcement,
        "training": dict(model.training),
        "cue": describe(model.cue, own),
    }
    by_name(own)  # a name that stands for two cues could not be loaded
    lines = [f"{json.dumps(k)}: {json.dumps(v, separators=(',', ':'))}" for k, v in data.items()]
    write_file(path, ("{\n" + ",\n".join(lines) + "\n}\n").encode())


def load_model(path: PathLike, cues: Iterable[CueLike] = ()) -> NodeModel:
    """Read a trained model.

    Parameters
    ----------
    cues : list
        The cues, distances and merge costs of your own that it was trained with.

    Raises
    ------
    FormatError
        If the file is damaged, or of a newer version.
    CueError
        If one of your own cues is missing, or has other parameters.
    """
    rebuild = Rebuilder(cues)
    contents = Path(path).read_bytes()
    with reading(os.fspath(path), "model file"):
        data = json.loads(contents)
        check_format(data, FORMAT, VERSION)
        if data["hierarchy"] not in BUILDERS:
            raise ValueError(f"there is no builder {data['hierarchy']!r}")
        cue = rebuild(data["cue"])
        if not isinstance(cue, Learned):
            raise ValueError("it holds no classifier")
        options = {name: rebuild(value) for name, value in data["hierarchy_options"].items()}
        signature(BUILDERS[data["hierarchy"]]).bind(None, **options)
        if data["reinforcement"] is not None:
            check_number("reinforcement", data["reinforcement"])
        fusion, training = dict(data["fusion_options"]), dict(data["training"])
        kind = DinoModel if rebuild.has_made(Dino) else NodeModel
        return kind(cue, data["hierarchy"], options, fusion, data["reinforcement"], training)
