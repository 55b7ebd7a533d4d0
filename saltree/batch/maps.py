"""Saliency maps, masks and cut-outs for files and folders."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from saltree._internal.files import PathLike
from saltree.batch.naming import Inputs, Partners, Task
from saltree.batch.plan import Made, Plan
from saltree.batch.stamping import recipe_of
from saltree.errors import OptionError
from saltree.image import cutout, read_dpi, to_bytes
from saltree.image.formats import has_picture_suffix
from saltree.image.write import encode_png
from saltree.io.layer_folders import LayerFolders
from saltree.io.sources import is_graph_file
from saltree.io.stamps import InPng
from saltree.metrics import binarize
from saltree.models.pipeline import Pipeline


def plan_maps(
    inputs: Inputs,
    output: PathLike | None = None,
    *,
    write_masks: PathLike | None = None,
    write_cutouts: PathLike | None = None,
    images: PathLike | None = None,
    layers: LayerFolders | None = None,
    transparency: bool | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Plan:
    """Plan a map, ``output/<stem>.png``, for each picture or saved graph.

    Subfolders are mirrored, and several input folders each get a subfolder of their name. Inputs
    whose names differ only in suffix keep it: ``a.jpg.png``.

    Parameters
    ----------
    inputs : path, or several
        Files and folders.
    output : path, optional
        The folder for the maps.
    write_masks, write_cutouts : path, optional
        Folders for binary masks and RGBA cut-outs, named like the maps. With one of them, `output`
        can be left out.
    images : path, optional
        The full-size pictures of saved graphs, by name. The edges of the maps then follow them.
    layers : dict, optional
        For each layer's name, a folder or list of files that pair with the pictures by name, as
        masks do. See `saltree.with_layers`.
    transparency : bool, optional
        Whether the last of two or four channels is alpha. By default its values decide.
    overwrite : bool
        Also replace files that are not unedited results of the same pictures, but never an input.
    **options
        Those of `saltree.saliency`. Without any, a graph that is already scored is just painted.

    Returns
    -------
    Plan
        Nothing is written until you run it.

    Raises
    ------
    DatasetError
        If there is no input, or if a result would replace an input or lose any other file.

    Examples
    --------
    >>> import tempfile, saltree
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.write_png(f"{folder}/cup.png", saltree.demo_photo()[::8, ::8])
    ...     plan = saltree.batch.plan_maps(folder, f"{folder}/maps", model="hp", levels=3)
    ...     plan.run()[0].outputs["map"].name
    'cup.png'
    """
    folders = {"map": output, "mask": write_masks, "cutout": write_cutouts}
    outputs = {role: (Path(each), ".png") for role, each in folders.items() if each is not None}
    if not outputs:
        raise OptionError("name a folder with output=, write_masks= or write_cutouts=")
    if output is not None and has_picture_suffix(Path(output)) and not Path(output).is_dir():
        raise OptionError(f"{output} names a picture, and the output is a folder")
    pipeline = Pipeline.for_files(options)
    pipeline.check_uses(layers)
    partners = Partners.of(images, "image")
    recipe = recipe_of(pipeline.model, pipeline.keeps_scores)
    plan = Plan(
        inputs,
        outputs,
        partial(_make, pipeline),
        recipe,
        InPng(),
        partners,
        overwrite,
        layers,
        transparency,
    )
    for source in plan.sources:
        if is_graph_file(source):
            if write_cutouts is not None and images is None:
                raise OptionError(f"a cut-out from {source} needs its picture: pass images=")
        elif images is not None:
            raise OptionError(f"images= is for saved graphs, and {source} is a picture")
        elif not pipeline.scores:
            raise OptionError('the model "none" paints saved graphs, and gives a picture no map')
    return plan


def _make(pipeline: Pipeline, task: Task) -> Iterator[Made]:
    levels = to_bytes(pipeline.reading(task.read).map(task.source, task.partner))
    mask = binarize(levels)
    made = partial(Made, is_empty=not mask.any())
    if "map" in task.outputs:
        yield made("map", encode_png(levels))
    if "mask" in task.outputs:
        yield made("mask", encode_png(mask * np.uint8(255)))
    if "cutout" in task.outputs:
        photo = task.partner or task.source
        rgba = cutout(photo, mask, transparency=task.read.transparency)
        yield made("cutout", encode_png(rgba, read_dpi(photo)))
