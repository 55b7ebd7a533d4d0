"""What the inspector's page needs to know about a hierarchy. Nodes are named by their rows."""

import math
import reprlib
from itertools import groupby
from numbers import Integral, Real
from typing import Any

import numpy as np
from matplotlib import colormaps

from saltree._internal.types import Ints
from saltree.analysis.explain import Explainer
from saltree.cues.scoring import factor_names
from saltree.errors import HierarchyError, OptionError
from saltree.graph import Hierarchy, Regions
from saltree.image import Grid
from saltree.image.write import data_uri
from saltree.viz.additions import by_kind, label
from saltree.viz.layout import tree_layout

MAX_NODES = 20_000
_MAX_SIZE = 1000
_LONGEST_VECTOR = 8


def page_data(h: Hierarchy) -> dict[str, Any]:
    regions = Regions(h)
    if len(regions) > MAX_NODES:
        raise OptionError(f"the inspector shows up to {MAX_NODES:,} nodes; prune this graph first")
    grid = Grid.fit(regions.picture.grid.working_shape, _MAX_SIZE)
    rows = regions.labels.table(regions.labeled, outside=-1)
    x, y = tree_layout(regions)
    adjacency = regions.adjacency
    return {
        "summary": repr(h).strip("<>").removeprefix("Hierarchy: "),
        "structure": regions.structure,
        "size": grid.working_shape[::-1],
        "picture": data_uri(grid.shrink(regions.picture.rgb), "JPEG"),
        "layers": [_runs(rows[grid.sample(layer)].ravel()) for layer in regions.labels.layers],
        "ids": regions.nodes.tolist(),
        "parent": regions.parent.tolist(),
        "birth": regions.birth.tolist(),
        "death": regions.death.tolist(),
        "x": x.round(5).tolist(),
        "y": y.round(4).tolist(),
        "position": regions.position[:, ::-1].round(4).tolist(),
        "share": [_shown(share) for share in regions["area"] / regions["area"][-1]],
        "edges": [
            adjacency.first.tolist(),
            adjacency.second.tolist(),
            adjacency["weight"].round(2).tolist(),
        ],
        "edgesOfLeavesOnly": regions.has_leaf_edges_only,
        "attributes": [
            [str(name), [_shown(data.get(name)) for data in regions.data]]
            for name in regions.attributes()
        ],
        "colors": colormaps["inferno"](np.linspace(0.06, 1, 256), bytes=True)[:, :3].tolist(),
        "explanation": _explanations(regions),
        **_additions(regions),
    }


def _additions(regions: Regions) -> dict[str, Any]:
    """Return the user's nodes, which are numbered after the regions, and edges by kind."""
    rows = {node: row for row, node in enumerate([*regions.nodes.tolist(), *regions.other_nodes])}

    def listed(data: dict[Any, Any], *left_out: str) -> list[list[Any]]:
        return [[str(name), _shown(value)] for name, value in data.items() if name not in left_out]

    return {
        "others": [[label(node), listed(data)] for node, data in regions.other_nodes.items()],
        "kinds": [
            {
                "name": kind,
                "color": color,
                "edges": [[rows[u], rows[v], listed(data, "kind")] for u, v, data in edges],
            }
            for kind, color, edges in by_kind(regions.other_edges)
        ],
    }


def _runs(values: Ints) -> list[list[int]]:
    starts = np.flatnonzero(np.diff(values, prepend=-2))
    return [values[starts].tolist(), np.diff(starts, append=len(values)).tolist()]


def _shown(value: Any) -> Any:
    """Return a number, a short list of numbers, text or None."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, Integral | np.bool_):
        return int(value)
    if isinstance(value, Real):
        return float(f"{value:.5g}") if math.isfinite(value) else str(value)
    is_vector = isinstance(value, tuple | list) or (
        isinstance(value, np.ndarray) and value.ndim == 1
    )
    if is_vector and all(isinstance(item, Real) for item in value[:_LONGEST_VECTOR]):
        return list(map(_shown, value)) if len(value) <= _LONGEST_VECTOR else f"{len(value)} values"
    return reprlib.repr(value)


def _explanations(regions: Regions) -> dict[str, Any]:
    """Return each node's weights along its path as runs, or why there are none."""
    try:
        explainer = Explainer(regions)
        nodes = []
        for row in range(len(regions)):
            weights, elsewhere, offset = explainer.split([row], explainer.path(row))
            # Weights too small to show become 0, which makes the runs of a deep tree long.
            weights[np.abs(weights * explainer.scores[explainer.path(row)]) < 1e-7] = 0
            runs = [[_shown(weight), len(list(run))] for weight, run in groupby(weights.tolist())]
            nodes.append([_shown(elsewhere), _shown(offset), runs])
    except HierarchyError as error:
        return {"problem": str(error)}
    factors = factor_names(regions.graph, explainer.name)
    return {"scores": explainer.name, "factors": factors, "nodes": nodes}
