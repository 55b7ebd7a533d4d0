"""Models as versioned JSON. Loading one runs no code from the file."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from saltree._internal.files import PathLike
from saltree._internal.messages import check_format, reading
from saltree._internal.outputs import write_file
from saltree.cues.base import Given
from saltree.errors import FormatError
from saltree.models.files.description import Describer, Rebuilder, by_name
from saltree.models.files.migrations import migrated
from saltree.models.model import Model

FORMAT, VERSION = "saltree-model", 3


def save_model(model: Model, path: PathLike, *, overwrite: bool = False) -> None:
    """Write a model with all of its settings and weights.

    Your own cues, builders, fusions and backbones are recorded by name and parameters, not as
    code, so `load_model` needs them again.

    Parameters
    ----------
    model : Model
        A trained model, or a changed copy of any model.
    path : path
        By custom, its name ends in ``.json``.
    overwrite : bool
        Also replace a file that saltree did not write as a model, or that has been changed since.

    Raises
    ------
    FormatError
        If the classifier or the model cannot be stored as data.

    Notes
    -----
    A file can hold scikit-learn's ``HistGradientBoostingClassifier``, ``LogisticRegression``, and
    ``MLPClassifier`` with one relu layer. The last two may follow a ``StandardScaler``.

    Examples
    --------
    >>> import tempfile, saltree
    >>> model = saltree.models.hp.replace(levels=4, fusion="max")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.save_model(model, f"{folder}/mine.json")
    ...     saltree.load_model(f"{folder}/mine.json") == model
    True
    """
    describe = Describer()
    data = describe(model) if isinstance(model, Model) and model.cue is not None else {}
    if "built_in" not in data:
        raise FormatError(f"only a Model that has a cue can be saved; got {model!r:.60}")
    if any(isinstance(each, Given) for each in describe.own):
        raise FormatError("this model holds the scores of one graph, which fit no other picture")
    by_name(describe.own)  # a name that stands for two cues could not be loaded
    # Each part gets a line, and the long one comes last, so that a person can read the settings.
    parts = sorted(data["parameters"].items(), key=lambda part: part[0] == "cue")
    lines = [f"{json.dumps(k)}: {json.dumps(v, separators=(',', ':'))}" for k, v in parts]
    head = json.dumps({"format": FORMAT, "version": VERSION, "built_in": data["built_in"]})
    write_file(
        path,
        (head[:-1] + ', "parameters": {\n' + ",\n".join(lines) + "\n}}\n").encode(),
        "model",
        overwrite,
    )


def load_model(path: PathLike, cues: Iterable[Any] = ()) -> Model:
    """Read a model that `save_model` wrote, with this or an earlier saltree.

    Parameters
    ----------
    path : path
        The model file.
    cues : list
        The code of your own that the model uses: cues, distances, merge costs, builders, fusions
        and backbones.

    Returns
    -------
    Model
        With the settings that it was saved with.

    Raises
    ------
    FormatError
        If the file is damaged or of a newer version, or names columns that its cues do not give.
    CueError
        If some of your own code is missing, or has other parameters.

    Examples
    --------
    >>> import tempfile, saltree
    >>> @saltree.cue
    ... def warmth(region):
    ...     return max(region.lab[1], 0)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.save_model(saltree.models.soh.replace(cue=warmth), f"{folder}/mine.json")
    ...     saltree.load_model(f"{folder}/mine.json", cues=[warmth]).cue.name
    'warmth'
    """
    rebuild = Rebuilder(cues)
    contents = Path(path).read_bytes()
    with reading(os.fspath(path), "model file"):
        data = json.loads(contents)
        check_format(data, FORMAT, VERSION)
        data.pop("saltree", None)  # the stamp
        model = rebuild(migrated(data))
        if not isinstance(model, Model):
            raise ValueError("it holds no model")
        return model
