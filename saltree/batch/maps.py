"""Saliency maps, masks and cut-outs for files and folders."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from saltree._files import PathLike
from saltree._types import Bytes
from saltree.batch.naming import Inputs, Task
from saltree.batch.plan import Plan
from saltree.batch.stamps import InPng
from saltree.errors import OptionError
from saltree.image import cutout, to_bytes
from saltree.metrics import binarize
from saltree.models import Recipe
from saltree.models.recipe import is_graph_file, unscored


def plan_maps(
    inputs: Inputs,
    output: PathLike | None = None,
    *,
    write_masks: PathLike | None = None,
    write_cutouts: PathLike | None = None,
    images: PathLike | None = None,
    **options: Any,
) -> Plan:
    """Plan a map, ``output/<stem>.png``, for each picture or saved graph.

    Subfolders are mirrored, and several input folders each get a subfolder of their name. Inputs
    whose names differ only in suffix keep it: ``a.jpg.png``.

    Parameters
    ----------
    inputs : path, or several
        Files and folders.
    write_masks, write_cutouts : path, optional
        Folders for binary masks and RGBA cut-outs, named like the maps. With one of them, `output`
        can be left out.
    images : path, optional
        The full-size pictures of saved graphs, by name. The edges of the maps then follow them.
    **options
        Those of `saltree.saliency`.

    Raises
    ------
    DatasetError
        If there is no input, or if a result would replace an input or any file but a result.
    """
    folders = {"map": output, "mask": write_masks, "cutout": write_cutouts}
    outputs = {role: (Path(each), ".png") for role, each in folders.items() if each is not None}
    if not outputs:
        raise OptionError("name a folder for the maps (-o DIR), the masks or the cut-outs")
    return Plan(inputs, outputs, partial(_make, Recipe.of(**options)), InPng(), (images, "image"))


def _make(recipe: Recipe, task: Task) -> Iterator[tuple[str, Bytes]]:
    picture = task.partner or task.source
    if not is_graph_file(task.source):
        if task.partner is not None:
            raise OptionError(f"--images is for saved graphs, and {task} is a picture")
        if recipe.score.func is unscored:
            raise OptionError('the model "none" paints saved graphs, and gives a picture no map')
    if "cutout" in task.outputs and is_graph_file(picture):
        raise OptionError("cut-outs from saved graphs need their pictures: pass --images")
    levels = to_bytes(recipe.map(task.source, task.partner))
    yield "map", levels
    if task.outputs.keys() != {"map"}:
        mask = binarize(levels)
        yield "mask", mask * np.uint8(255)
        if "cutout" in task.outputs:
            yield "cutout", cutout(picture, mask)
