"""Saved or exported hierarchies for files and folders."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

from saltree._internal.files import PathLike, cause
from saltree._internal.replacing import check_not_inputs
from saltree.batch.naming import Inputs, Partners, Task
from saltree.batch.plan import Plan
from saltree.cues import score
from saltree.cues.base import CueLike
from saltree.errors import CueError, SaltreeError
from saltree.graph import Hierarchy, Regions
from saltree.graph.truth import OBJECT_SHARE, object_share
from saltree.io.export import encode_export, export_roles
from saltree.io.stamps import InHiddenFolder
from saltree.metrics import read_mask
from saltree.models import Pipeline


@dataclass(frozen=True)
class GraphMaker:
    """Gives a picture's scored graph, or a saved one, with the user's cues and the true mask."""

    pipeline: Pipeline
    cues: dict[str, CueLike]

    @classmethod
    def of(cls, cues: Mapping[str, CueLike] | None, options: Mapping[str, Any]) -> Self:
        return cls(Pipeline.for_files(options), dict(cues or {}))

    def __call__(self, source: Path, mask: Path | None = None) -> Hierarchy:
        h = self.pipeline.open(source)
        for name, cue in self.cues.items():
            if any(name in data for data in h.nodes.values()):
                raise CueError(f"cue {name}: the graph already has an attribute of that name")
            try:
                score(h, cue, name)
            except SaltreeError:
                raise
            except Exception as error:  # the user's code can raise anything
                raise CueError(f"cue {name}: {cause(error)}") from error
        if mask is not None:
            regions = Regions(h)
            regions.write(OBJECT_SHARE, object_share(regions, read_mask(mask)))
        return h


def plan_graphs(
    inputs: Inputs,
    output: PathLike,
    *,
    format: str = "saltree",
    masks: PathLike | None = None,
    cues: Mapping[str, CueLike] | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Plan:
    """Plan a graph file for each picture or saved graph, named as by `plan_maps`.

    Parameters
    ----------
    format : {"saltree", "graphml", "gexf", "json", "dot", "csv", "npz"}
    masks : path, optional
        A folder of true masks. Each node's share of its mask becomes ``object_share``.
    cues : dict, optional
        Further cues, by the name of the attribute that each writes.
    overwrite : bool
        As in `plan_maps`.
    **options
        Those of `saltree.saliency`. ``model="none"`` builds without scoring. A saved graph is
        scored only if there are options.
    """
    suffix = f".{format.lstrip('.')}"
    names = export_roles(f"a{suffix}")
    outputs = {role: (Path(output), path.name.removeprefix("a")) for role, path in names.items()}
    make = partial(_make, GraphMaker.of(cues, options), suffix)
    plan = Plan(inputs, outputs, make, InHiddenFolder(), Partners.of(masks, "mask"), overwrite)
    check_not_inputs(plan.outputs, [options.get("model")])
    return plan


def _make(maker: GraphMaker, suffix: str, task: Task) -> Iterator[tuple[str, bytes]]:
    return zip(task.outputs, encode_export(maker(task.source, task.partner), suffix), strict=True)
