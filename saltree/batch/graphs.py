"""Saved or exported hierarchies for files and folders."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from saltree._internal.files import PathLike
from saltree._internal.messages import cause
from saltree._internal.options import check_choice
from saltree._internal.outputs import check_not_inputs
from saltree.batch.plan import Plan
from saltree.batch.results import Made
from saltree.batch.tasks import Inputs, Task, find_tasks, input_paths
from saltree.cues import score
from saltree.cues.base import CueLike
from saltree.datasets.pair import LayerFolders
from saltree.errors import CueError, OptionError, SaltreeError
from saltree.graph import Hierarchy, Regions
from saltree.graph.operations.truth import write_labels, write_truth
from saltree.image.masks import MaskValues
from saltree.io.export import GEOJSON, SUFFIXES, encode_export, export_roles, export_targets
from saltree.models import get_model
from saltree.models.saliency import checked_options, scored_graph


def plan_graphs(
    inputs: Inputs,
    output: PathLike,
    *,
    format: str | None = None,
    masks: PathLike | None = None,
    labels: str | None = None,
    object_values: MaskValues = None,
    ignore_values: MaskValues = None,
    cues: Mapping[str, CueLike] | None = None,
    layers: LayerFolders | None = None,
    transparency: bool | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Plan:
    """Plan a graph file for each picture or saved graph, named as by `plan_maps`.

    Parameters
    ----------
    inputs : path, or several
        Files and folders.
    output : path
        The folder for the graphs. For one input, it can be a file whose suffix names the format.
    format : {"saltree", "graphml", "gexf", "json", "dot", "csv", "npz"}, optional
        For a folder, as in `saltree.export`. The default is the first.
    masks : path, optional
        A folder of true masks, or a COCO file. Each node's share of its mask becomes
        ``object_share``.
    labels : {"classes", "instances"}, optional
        Read the masks as a `saltree.LabelImage` instead. The label of most of a node's pixels
        becomes ``true_label``, and the graph keeps any names as ``label_names``.
    object_values, ignore_values : int or iterable of int, optional
        The masks' values for the object, and for pixels that count nowhere.
    cues : dict, optional
        Further cues, by the name of the attribute that each writes.
    layers, transparency : optional
        As in `plan_maps`. A ``.saltree`` file keeps the layers, and a saved graph gains them.
    overwrite : bool
        As in `plan_maps`.
    **options
        Those of `saltree.saliency`. ``model="none"`` builds without scoring. A saved graph is
        scored only if there are options.

    Returns
    -------
    Plan
        Nothing is written until you run it.

    Examples
    --------
    >>> import tempfile, saltree
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.write_png(f"{folder}/cup.png", saltree.demo_photo()[::8, ::8])
    ...     plan = saltree.batch.plan_graphs(folder, f"{folder}/graphs", format="gexf")
    ...     plan.run()[0].outputs["graph"].name
    'cup.gexf'
    """
    paths, output = input_paths(inputs), Path(output)
    is_one_file = _names_one_file(paths, output, format)
    suffix = output.suffix if is_one_file else f".{(format or 'saltree').lstrip('.')}"
    if suffix.lower() == GEOJSON:
        raise OptionError("GeoJSON holds one cut; in Python, call saltree.export(h.cut(20), path)")
    roles = export_roles(f"a{suffix}")
    outputs = {role: (output, path.name.removeprefix("a")) for role, path in roles.items()}
    tasks, others = find_tasks(
        paths,
        {} if is_one_file else outputs,
        layers=layers,
        transparency=transparency,
        masks=masks,
        object_values=object_values,
        ignore_values=ignore_values,
    )
    if labels is None:
        tasks[0].example.mask_reader.refuse_doubt()
    else:
        check_choice("labels", labels, ("classes", "instances"))
        if masks is None or object_values is not None:
            raise OptionError("labels= needs masks=, and cannot go with object_values=")
    if is_one_file:
        tasks = [replace(tasks[0], outputs=export_targets(output))]
    written = (path for task in tasks for path in task.outputs.values())
    check_not_inputs(written, [options.get("model"), masks])
    options, cues = checked_options(options), dict(cues or {})
    make = partial(_make, options, cues, suffix, labels)
    settings = get_model(**options), not options, cues, suffix, labels
    return Plan(tasks, others, make, settings, overwrite)


def _names_one_file(inputs: list[Path], output: Path, format: str | None) -> bool:
    if not output.suffix or output.is_dir():
        return False
    if len(inputs) == 1 and not inputs[0].is_dir() and format is None:
        return True
    if output.suffix.lower() in SUFFIXES:
        raise OptionError(f"{output} names one file, for one input; give a folder and format=")
    return False


def _make(
    options: dict[str, Any],
    cues: Mapping[str, CueLike],
    suffix: str,
    labels: str | None,
    task: Task,
) -> Made:
    source = task.example.read_image()
    h = scored_graph(source, **options)
    add_cues(h, cues)
    if labels is not None:
        write_labels(Regions(h), task.example.read_labels(labels == "instances"))
    elif task.example.mask is not None:
        write_truth(Regions(h), task.example.read_mask())
    files = dict(zip(task.outputs, encode_export(h, suffix), strict=True))
    return Made(files, n_frames=getattr(source, "n_frames", 1))


def add_cues(h: Hierarchy, cues: Mapping[str, CueLike]) -> None:
    """Give each cue an attribute of its name, and replace none."""
    for name, cue in cues.items():
        if any(name in data for data in h.nodes.values()):
            raise CueError(f"cue {name}: the graph already has an attribute of that name")
        try:
            score(h, cue, name)
        except SaltreeError:
            raise
        except Exception as error:  # the user's code can raise anything
            raise CueError(f"cue {name}: {cause(error)}") from error
