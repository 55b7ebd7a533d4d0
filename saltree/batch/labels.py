"""Labels from examples, for files and folders."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

from saltree._internal.files import PathLike
from saltree._internal.options import check_flag
from saltree._internal.outputs import check_not_inputs
from saltree.batch.coco import COCO, CocoPlan
from saltree.batch.plan import Plan
from saltree.batch.results import Made
from saltree.batch.tasks import Inputs, Task, find_tasks
from saltree.builders import ObjectTree
from saltree.cues import Likeness
from saltree.cues.likeness import Examples
from saltree.datasets import Annotations, Dataset, Example
from saltree.datasets.coco import encode_coco
from saltree.datasets.dataset import folders_of
from saltree.errors import OptionError
from saltree.graph import Hierarchy
from saltree.image.decode.formats import has_picture_suffix
from saltree.image.decode.sources import naming
from saltree.image.masks.mask import check_fits
from saltree.interactive.label import label
from saltree.models import Model, get_model
from saltree.models.shipped import DEFAULT_MODEL


def plan_labels(
    inputs: Inputs,
    output: PathLike,
    examples: Dataset | Examples,
    *,
    model: Model | PathLike = DEFAULT_MODEL,
    polygons: bool = False,
    transparency: bool | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Plan:
    """Plan the labels of each picture or saved graph, from a few labelled pictures.

    Parameters
    ----------
    inputs : path, or several
        Files and folders.
    output : path
        A folder for the label images, which are named as in `plan_maps` and written as by
        `saltree.LabelImage.write`. Or one file in COCO's format, if it ends in ``.json``, as by
        `saltree.datasets.Annotations.of_labels`.
    examples : Dataset, or list of (picture or Hierarchy, LabelImage or array)
        As in `saltree.label`. They are read at once. If they change, all results are made anew.
    model : str, path or Model
        It builds the graphs, and its network gives the features, also to a saved graph.
    polygons : bool
        As in `saltree.datasets.write_coco`.
    transparency, overwrite : optional
        As in `plan_maps`.
    **options
        Those of the model, such as ``n_regions``.

    Returns
    -------
    Plan
        Nothing is written until you run it.

    Examples
    --------
    >>> import tempfile, saltree
    >>> photo = saltree.demo_photo()[::8, ::8]
    >>> examples = [(photo, photo[..., 2] > 128)]
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.write_png(f"{folder}/cup.png", photo[:, ::-1])
    ...     plan = saltree.batch.plan_labels(folder, f"{folder}/labels", examples)
    ...     plan.run()[0].outputs["labels"].name
    'cup.png'
    """
    from joblib import hash as digest

    check_flag("polygons", polygons)
    output = Path(output)
    is_coco = output.suffix.lower() == ".json" and not output.is_dir()
    if has_picture_suffix(output) and not output.is_dir():
        raise OptionError(f"{output} names a picture, and the output is a folder or FILE.json")
    if polygons and not is_coco:
        raise OptionError("polygons=True is for an output that ends in .json")
    chosen = get_model(model).replace(**options)
    builder = chosen.builder
    if not isinstance(builder, ObjectTree) or builder.network.name is None:
        raise OptionError("labels from examples need a model on a shipped network, such as dino")

    if isinstance(examples, Dataset):
        files = [*folders_of(examples), *(p for each in examples for p in (each.image, each.mask))]
        pairs: Any = map(_read_example, examples)
    else:
        pairs = list(examples)
        files = [each for pair in pairs if isinstance(pair, list | tuple) for each in pair]
    cue = Likeness.of(pairs, builder.network.name)
    make = partial(_make, chosen, cue, polygons)
    settings = builder, chosen.closer_look, digest(cue), polygons
    reading: dict[str, Any] = {"layers": None, "transparency": transparency}
    if is_coco:
        plan: Plan = CocoPlan(inputs, output, make, settings, overwrite, **reading)
    else:
        tasks, others = find_tasks(inputs, {"labels": (output, ".png")}, **reading)
        plan = Plan(tasks, others, make, settings, overwrite)
    check_not_inputs(plan.outputs, files)
    return plan


def _read_example(example: Example) -> tuple[Any, Any]:
    source, labels = example.read_image(), example.read_labels()
    shape = source.image_shape if isinstance(source, Hierarchy) else source.shape[:2]
    with naming(example.mask):
        check_fits(labels.values.shape, shape, "the label image")
    return source, labels


def _make(model: Model, cue: Likeness, polygons: bool, task: Task) -> Made:
    source = task.example.read_image()
    h, guide = (source, None) if isinstance(source, Hierarchy) else (model.build(source), source)
    image = label(h, examples=cue, guide=guide, return_details=True)[1].image
    if COCO in task.outputs:
        files = {COCO: encode_coco([Annotations.of_labels(task.source.name, image)], polygons)}
    else:
        files = {"labels": image.encode()}
    return Made(files, n_frames=getattr(source, "n_frames", 1))
