"""Saved or exported hierarchies for files and folders."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

from saltree._internal.files import PathLike
from saltree._internal.messages import cause
from saltree._internal.outputs import check_not_inputs
from saltree.batch.plan import Plan
from saltree.batch.results import Made, Task
from saltree.batch.stamping import recipe_of
from saltree.batch.tasks import Inputs, Partners
from saltree.cues import score
from saltree.cues.base import CueLike
from saltree.datasets import Example
from saltree.datasets.dataset import mask_reader
from saltree.datasets.find import find_maps
from saltree.datasets.pair import LayerFolders
from saltree.errors import CueError, SaltreeError
from saltree.graph import Hierarchy, Regions
from saltree.graph.operations.truth import write_truth
from saltree.image.masks import MaskReader, MaskValues
from saltree.io.export import encode_export, export_roles
from saltree.models import get_model
from saltree.models.saliency import checked_options, scored_graph


@dataclass(frozen=True)
class GraphMaker:
    """Gives a picture's scored graph, or a saved one, with the user's cues and the true mask."""

    options: dict[str, Any]
    cues: dict[str, CueLike]
    reader: MaskReader

    @classmethod
    def of(
        cls,
        cues: Mapping[str, CueLike] | None,
        options: Mapping[str, Any],
        masks: PathLike | None = None,
        object_values: MaskValues = None,
        ignore_values: MaskValues = None,
    ) -> Self:
        found = None if masks is None else find_maps(masks)
        reader = mask_reader(found, object_values, ignore_values)
        return cls(checked_options(options), dict(cues or {}), reader)

    def __call__(self, example: Example, mask: Path | None = None) -> Hierarchy:
        h = scored_graph(example.read_image(), **self.options)
        add_cues(h, self.cues)
        if mask is not None:
            write_truth(Regions(h), self.reader(mask))
        return h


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


def plan_graphs(
    inputs: Inputs,
    output: PathLike,
    *,
    format: str = "saltree",
    masks: PathLike | None = None,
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
        The folder for the graphs.
    format : {"saltree", "graphml", "gexf", "json", "dot", "csv", "npz"}
        As in `saltree.export`.
    masks : path, optional
        A folder of true masks. Each node's share of its mask becomes ``object_share``.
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
    suffix = f".{format.lstrip('.')}"
    names = export_roles(f"a{suffix}")
    outputs = {role: (Path(output), path.name.removeprefix("a")) for role, path in names.items()}
    maker = GraphMaker.of(cues, options, masks, object_values, ignore_values)
    recipe = recipe_of(get_model(**maker.options), not options, maker.cues, repr(maker.reader))
    make, partners = partial(_make, maker, suffix), Partners.of(masks, "mask")
    plan = Plan(inputs, outputs, make, recipe, partners, overwrite, layers, transparency)
    check_not_inputs(plan.outputs, [options.get("model")])
    return plan


def _make(maker: GraphMaker, suffix: str, task: Task) -> Made:
    h = maker(task.example, task.partner)
    return Made(dict(zip(task.outputs, encode_export(h, suffix), strict=True)))
