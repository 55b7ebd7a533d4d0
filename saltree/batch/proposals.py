"""The proposals of files and folders, as one file in COCO's format."""

from __future__ import annotations

from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from saltree._internal.files import PathLike
from saltree._internal.options import check_count, check_flag
from saltree._internal.outputs import check_not_inputs
from saltree.analysis import proposals
from saltree.batch.coco import COCO, CocoPlan
from saltree.batch.plan import Plan
from saltree.batch.results import Made
from saltree.batch.tasks import Inputs, Task
from saltree.cues.base import CueLike
from saltree.datasets.coco import Annotations, encode_coco
from saltree.datasets.pair import LayerFolders
from saltree.graph import Hierarchy
from saltree.models import get_model
from saltree.models.saliency import blaming_builder, checked_options, scored_graph


def plan_proposals(
    inputs: Inputs,
    output: PathLike,
    n: int = 10,
    *,
    cue: CueLike | None = None,
    overlap: bool = True,
    polygons: bool = False,
    layers: LayerFolders | None = None,
    transparency: bool | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Plan:
    """Plan one file in COCO's format with the proposals of all inputs.

    Parameters
    ----------
    inputs : path, or several
        Pictures, saved merge trees, and folders of them.
    output : path
        It ends in ``.json``, and is written when the run ends. The hidden folder
        ``.<name>.parts`` beside it lets a run be continued, and can be deleted.
    n, cue, overlap : optional
        As in `saltree.proposals`.
    polygons : bool
        As in `saltree.datasets.write_coco`.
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
    ...     plan = saltree.batch.plan_proposals(folder, f"{folder}/found.json", 5)
    ...     plan.run()[0].outputs["coco"].name
    'found.json'
    """
    check_count("n", n)
    check_flag("overlap", overlap)
    check_flag("polygons", polygons)
    check_not_inputs([Path(output)], [options.get("model")])
    defaults = {} if "model" in options else {"model": "none", "hierarchy": "object_tree"}
    checked, search = checked_options(defaults | options), {"n": n, "cue": cue, "overlap": overlap}
    make = partial(_make, checked, bool(options), search, polygons)
    settings = get_model(**checked), not options, search, polygons
    return CocoPlan(
        inputs, output, make, settings, overwrite, layers=layers, transparency=transparency
    )


def _make(
    options: dict[str, Any], is_asked: bool, search: dict[str, Any], polygons: bool, task: Task
) -> Made:
    source = task.example.read_image()
    h = scored_graph(source, **(options if is_asked or not isinstance(source, Hierarchy) else {}))
    with nullcontext() if source is h else blaming_builder():
        found = proposals(h, **search)
    masks, scores = (each.mask for each in found), [each.score for each in found]
    picture = Annotations.of_masks(task.source.name, h.image_shape, masks, score=scores)
    return Made({COCO: encode_coco([picture], polygons)}, not found, getattr(source, "n_frames", 1))
