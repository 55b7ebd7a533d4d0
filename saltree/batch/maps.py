"""Saliency maps, masks, cut-outs and crops for files and folders."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from saltree._internal.files import PathLike
from saltree.analysis import object_cutouts
from saltree.batch.plan import Plan
from saltree.batch.results import Made
from saltree.batch.tasks import FIRST_OBJECT, Inputs, Task, find_tasks
from saltree.datasets.pair import LayerFolders
from saltree.errors import OptionError
from saltree.graph import Hierarchy, Regions
from saltree.graph.schema import EXPECTED_IOU, SALIENCY
from saltree.image import Picture, to_bytes
from saltree.image.decode.formats import has_picture_suffix
from saltree.image.samples import Tones
from saltree.image.write import encode_png
from saltree.io.sources import is_graph_file
from saltree.matting import crop, cutout
from saltree.matting.crops import DEFAULT_MARGIN, Aspect, read_framing
from saltree.matting.cutouts import soft_cutout
from saltree.metrics.thresholds import bright_class
from saltree.models import get_model, render, saliency
from saltree.models.estimate import is_unsure, note_estimate
from saltree.models.saliency import check_uses_layers, checked_options


def plan_maps(
    inputs: Inputs,
    output: PathLike | None = None,
    *,
    write_masks: PathLike | None = None,
    write_cutouts: PathLike | None = None,
    write_objects: PathLike | None = None,
    write_crops: PathLike | None = None,
    aspect: Aspect = None,
    margin: float | None = None,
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
        Folders for binary masks and the results of `saltree.cutout`, named like the maps. With
        any such folder, `output` can be left out.
    write_objects : path, optional
        A folder for those of `saltree.object_cutouts`: ``<stem>/1.png``, ``<stem>/2.png``, ...
    write_crops : path, optional
        A folder for those of `saltree.crop`.
    aspect, margin : optional
        Those of the crops, as in `saltree.matting.crop_box`.
    images : path, optional
        The full-size pictures of saved graphs, by name. The edges of the maps then follow them.
    layers : dict, optional
        For each layer's name, a folder or list of files that pair with the pictures by name, as
        masks do. See `saltree.with_layers`.
    transparency : bool, optional
        Whether the last of two or four channels is alpha. By default its values decide.
    overwrite : bool
        Also replace files that are not a run's unchanged results of the same pictures. An input is
        never replaced.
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
    OptionError
        If no folder is named, or an option is unknown, out of range or of no use.

    Notes
    -----
    A file with an unknown suffix is read if it holds a picture, unless it is the companion of
    another, as ``a.dng`` is of ``a.jpg``. Hidden files are neither read nor counted. The figures
    and PNG files of saltree's runs are passed over, unless the folder holds nothing else, and so
    are the graphs of pictures that are in the folder. If a later run finds fewer objects, it
    removes the surplus files that saltree wrote.

    Examples
    --------
    >>> import tempfile, saltree
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.write_png(f"{folder}/cup.png", saltree.demo_photo()[::8, ::8])
    ...     plan = saltree.batch.plan_maps(folder, f"{folder}/maps", model="hp", levels=3)
    ...     plan.run()[0].outputs["map"].name
    'cup.png'
    """
    folders = {"map": output, "mask": write_masks, "cutout": write_cutouts, "crop": write_crops}
    outputs = {role: (Path(each), ".png") for role, each in folders.items() if each is not None}
    if write_objects is not None:
        outputs[FIRST_OBJECT] = Path(write_objects), "/1.png"
    if not outputs:
        raise OptionError(
            "name a folder with output=, write_masks=, write_cutouts=, write_objects= or "
            "write_crops="
        )
    if write_crops is None and (aspect is not None or margin is not None):
        raise OptionError("aspect= and margin= are for crops; name a folder with write_crops=")
    margin = DEFAULT_MARGIN if margin is None else margin
    framing = read_framing(aspect, margin), margin
    if output is not None and has_picture_suffix(Path(output)) and not Path(output).is_dir():
        raise OptionError(f"{output} names a picture, and the output is a folder")
    options = checked_options(options)
    model = get_model(**options)
    check_uses_layers(model, layers)
    tasks, others = find_tasks(
        inputs, outputs, layers=layers, transparency=transparency, images=images
    )
    for source in (task.source for task in tasks):
        if is_graph_file(source):
            if outputs.keys() - {"map", "mask"} and images is None:
                raise OptionError(f"a cut-out or crop of {source} needs its picture: pass images=")
        elif images is not None:
            raise OptionError(f"images= is for saved graphs, and {source} is a picture")
        elif not model.scores:
            raise OptionError('the model "none" paints saved graphs, and gives a picture no map')
    make = partial(_make, options, *framing)
    return Plan(tasks, others, make, (model, not options, framing), overwrite)


def _make(options: dict[str, Any], aspect: float | None, margin: float, task: Task) -> Made:
    source, transparency = task.example.read_image(), task.example.transparency
    guide = None if task.guide is None else Picture.read(task.guide, transparency=transparency)
    is_scored = isinstance(source, Hierarchy) and any(SALIENCY in d for d in source.nodes.values())
    if isinstance(source, Hierarchy) and is_scored and not options:
        regions = Regions(source)
        found, scored = render(regions, guide=guide), source
        note_estimate(regions)  # anew, since the graph may have been edited
    else:
        found, scored = saliency(source, guide=guide, return_graph=True, **options)
    tones = to_bytes(found)
    del found  # four times as large
    photo = source if isinstance(source, Picture) else guide
    mask = photo.visible if photo is not None and photo.is_cut_out else bright_class(Tones(tones))
    is_empty, n_frames = not mask.any(), getattr(source, "n_frames", 1)
    made = Made(
        {}, is_empty, n_frames, scored.graph[EXPECTED_IOU], not is_empty and is_unsure(scored)
    )
    if "map" in task.outputs:
        made.files["map"] = encode_png(tones)
    if "mask" in task.outputs:
        made.files["mask"] = encode_png(mask * np.uint8(255))
    if photo is None:
        return made
    encode = partial(encode_png, dpi=photo.dpi)
    if "cutout" in task.outputs:
        # An empty mask, or a picture that is cut out already, needs no soft edge.
        is_matted = mask.any() and not photo.is_cut_out
        pixels = soft_cutout(photo, tones) if is_matted else cutout(photo, mask)
        made.files["cutout"] = encode(pixels)
    if "crop" in task.outputs:
        made.files["crop"] = encode(crop(photo, mask, aspect, margin=margin))
    if FIRST_OBJECT in task.outputs:
        objects = object_cutouts(photo, scored)
        for number, pixels in enumerate(objects, 1):
            made.files[f"object{number}"] = encode(pixels)
    return made
