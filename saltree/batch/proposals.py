"""Files of proposals, in COCO's format, for files and folders."""

from __future__ import annotations

from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from saltree._internal.files import PathLike
from saltree._internal.options import check_count, check_flag
from saltree._internal.outputs import check_not_inputs
from saltree.analysis import proposals
from saltree.batch.plan import Plan
from saltree.batch.results import Made
from saltree.batch.tasks import Inputs, Task, find_tasks
from saltree.cues.base import CueLike
from saltree.datasets.coco import Annotations, encode_coco
from saltree.datasets.pair import LayerFolders
from saltree.errors import OptionError
from saltree.graph import Hierarchy
from saltree.models import get_model
from saltree.models.saliency import blaming_builder, checked_options, scored_graph

_ROLE = "proposals"


def plan_proposals(
    inputs: Inputs,
    output: PathLike,
    n: int = 10,
    *,
    cue: CueLike | None = None,
    overlap: bool = True,
    layers: LayerFolders | None = None,
    transparency: bool | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Plan:
    """Plan a file in COCO's format, ``output/<stem>.json``, with the proposals of each input.

    Parameters
    ----------
    inputs : path, or several
        Pictures, saved merge trees, and folders of them.
    output : path
        The folder for the files. For one input, it can be a file whose name ends in ``.json``.
    n, cue, overlap : optional
        As in `saltree.proposals`.
    layers, transparency, overwrite : optional
        As in `plan_maps`.
    **options
        Those of `saltree.saliency`. Without a ``model``, a picture gets an unscored `object_tree`,
        or the ``hierarchy`` that you name, and a saved graph is used as it is.

    Returns
    -------
    Plan
        Nothing is written until you run it.

    Examples
    --------
    >>> import tempfile, saltree
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.write_png(f"{folder}/cup.png", saltree.demo_photo()[::8, ::8])
    ...     plan = saltree.batch.plan_proposals(folder, f"{folder}/found", 5)
    ...     plan.run()[0].outputs["proposals"].name
    'cup.json'
    """
    check_count("n", n)
    check_flag("overlap", overlap)
    output = Path(output)
    is_one_file = output.suffix.lower() == ".json" and not output.is_dir()
    outputs = {} if is_one_file else {_ROLE: (output, ".json")}
    tasks, others = find_tasks(inputs, outputs, layers=layers, transparency=transparency)
    if is_one_file:
        if len(tasks) > 1:
            raise OptionError(f"{output} names one file, for one input; give a folder")
        tasks = [replace(tasks[0], outputs={_ROLE: output})]
    check_not_inputs((task.outputs[_ROLE] for task in tasks), [options.get("model")])
    defaults = {} if "model" in options else {"model": "none", "hierarchy": "object_tree"}
    checked, search = checked_options(defaults | options), {"n": n, "cue": cue, "overlap": overlap}
    make = partial(_make, checked, bool(options), search)
    return Plan(tasks, others, make, (get_model(**checked), not options, search), overwrite)


def _make(options: dict[str, Any], is_asked: bool, search: dict[str, Any], task: Task) -> Made:
    source = task.example.read_image()
    h = scored_graph(source, **(options if is_asked or not isinstance(source, Hierarchy) else {}))
    with nullcontext() if source is h else blaming_builder():
        found = proposals(h, **search)
    masks, scores = (each.mask for each in found), [each.score for each in found]
    contents = encode_coco(
        [Annotations.of_masks(task.source.name, h.image_shape, masks, score=scores)]
    )
    return Made({_ROLE: contents}, not found, getattr(source, "n_frames", 1))
