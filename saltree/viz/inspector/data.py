"""What an inspector looks at, as data for the page, which names nodes by their rows."""

from typing import Any

import numpy as np
from matplotlib import colormaps

from saltree._internal.types import Ints
from saltree.analysis.objects import SalientObject
from saltree.analysis.proposals import proposals
from saltree.analysis.upper_bound import upper_bound
from saltree.errors import HierarchyError, OptionError, SaltreeError
from saltree.graph import Regions
from saltree.graph.operations.truth import true_shares
from saltree.graph.schema import BUILDER, FUSION, OBJECT_SHARE, SALIENCY, STRUCTURES
from saltree.image import Picture
from saltree.image.masks import Mask
from saltree.metrics import score_map
from saltree.models.fusion.fuse import render
from saltree.viz.graphs import by_kind, label, tree_layout
from saltree.viz.inspector.attributes import attribute, attributes, listed, name_apart
from saltree.viz.inspector.explanations import explanations, rounded
from saltree.viz.inspector.images import (
    Atoms,
    find_atoms,
    layer_images,
    pack,
    pack_raster,
    page_raster,
    photo_uri,
)
from saltree.viz.inspector.subject import Subject

_MAX_NODES = 20_000
_IGNORED = 2  # in the page's true mask, beside 0 and 1


def page_data(subject: Subject) -> dict[str, Any]:
    """Return plain data. What is large in it is packed."""
    regions, guide, truth = Regions(subject.graph), subject.guide, subject.truth
    if len(regions) > _MAX_NODES:
        raise OptionError(f"the inspector shows up to {_MAX_NODES:,} nodes; prune this graph first")
    atoms = find_atoms(regions, guide)
    columns = attributes(regions)
    if truth is not None:
        shares = attribute(OBJECT_SHARE, true_shares(regions, truth)[0].tolist())
        columns = [*(each for each in columns if each["name"] != OBJECT_SHARE), shares]
    graph = {
        **_additions(regions),
        "facts": _facts(regions, subject.model),
        "map": _map(regions, atoms.rows),
        "attributes": name_apart(columns),
        "explanation": explanations(regions, atoms.rows),
        "colors": colormaps["inferno"](np.linspace(0.04, 1, 256), bytes=True)[:, :3].tolist(),
        "proposals": _proposals(regions, subject.proposals),
        "givenCut": subject.cut and _given_cut(regions, subject.cut),
    }
    # The page opens with the first of these that it has.
    views = {
        "labels": subject.labels,
        "proposals": subject.proposals,
        "cut": subject.cut or not graph["map"],
        "map": True,
    }
    return {
        **picture_data(regions, guide, atoms, opening=next(filter(views.get, views)), **graph),
        "title": subject.title.encode(errors="replace").decode(),
        "layers": name_apart(layer_images(regions.picture)),
        "truth": None if truth is None else _truth(regions, truth, guide),
        "labels": subject.labels,
    }


def picture_data(
    regions: Regions, guide: Picture | None, atoms: Atoms, **fields: Any
) -> dict[str, Any]:
    """Return the photo and its regions, with more `fields` of the page's model."""
    layout = {
        "shape": regions.picture.grid.shape,
        "atomRows": atoms.rows.tolist(),
        "isSampled": atoms.is_sampled,
    }
    return {
        "graph": pack(_tree(regions) | layout | fields),
        "photo": photo_uri(regions.picture, guide),
        "atoms": pack_raster(atoms.image),
    }


def _proposals(regions: Regions, given: list[SalientObject] | None) -> list[dict[str, Any]]:
    if given is None:
        try:
            given = proposals(regions.graph)
        except SaltreeError:  # it is no merge tree, or lacks what ranks them
            return []
    return [{"rows": list(map(regions.row, each.nodes)), "score": each.score} for each in given]


def _given_cut(regions: Regions, nodes: list[int]) -> dict[str, Any]:
    edges = regions.graph.cut(nodes=nodes).edges(data="weight", default=0)
    return {
        "rows": list(map(regions.row, nodes)),
        "edges": [[regions.row(u), regions.row(v), round(float(w), 1)] for u, v, w in edges],
    }


def _tree(regions: Regions) -> dict[str, Any]:
    steps, adjacency = np.unique(regions.birth)[::-1], regions.adjacency
    born, dead = (np.sort(at).searchsorted(steps, "right") for at in (regions.birth, regions.death))
    return {
        "structure": regions.structure,
        "ids": regions.nodes.tolist(),
        "parent": regions.parent.tolist(),
        "birth": regions.birth.tolist(),
        "death": regions.death.tolist(),
        "steps": steps.tolist(),
        "counts": (born - dead).tolist(),
        "heights": rounded(tree_layout(regions)[1]),
        "position": regions.position[:, ::-1].round(4).tolist(),
        "share": rounded(regions["area"] / regions["area"][-1]),
        "edges": [
            adjacency.first.tolist(),
            adjacency.second.tolist(),
            adjacency["weight"].round(1).tolist(),
        ],
        "edgesOfLeavesOnly": regions.has_leaf_edges_only,
    }


def _facts(regions: Regions, model: str | None) -> list[list[str]]:
    """Say what made this graph, and how large it is."""
    fusion, builder = (regions.graph.graph.get(name) or {} for name in (FUSION, BUILDER))
    height, width = regions.picture.grid.shape
    model = model or fusion.get("model")
    if model is None and SALIENCY not in regions.data[0]:
        model = "none"
    facts = {
        "model": model,
        "scores": None if model else fusion.get("scores", SALIENCY),
        "fusion": fusion.get("method"),
        "builder": builder.get("hierarchy"),
        STRUCTURES[regions.structure]: f"{regions.is_leaf.sum():,} leaves, {len(regions):,} nodes",
        "picture": f"{width} \N{MULTIPLICATION SIGN} {height}",
    }
    return [[name, str(value)] for name, value in facts.items() if value is not None]


def _map(regions: Regions, atom_rows: Ints) -> dict[str, Any] | None:
    """Return the map's value on each atom, if the graph has a map."""
    try:
        values = regions.partial(SALIENCY)[atom_rows].mean(axis=0)
    except HierarchyError:
        return None
    values = np.where(atom_rows[0] < 0, 0, values.T).T
    if values.ndim > 1 or np.isnan(values).any():
        return None
    ends = min(0, round(float(values.min()), 3)), max(1, round(float(values.max()), 3))
    return {"values": rounded(values), "range": ends}


def _additions(regions: Regions) -> dict[str, Any]:
    """Return the user's nodes, which are numbered after the regions, and edges by kind."""
    rows = {node: row for row, node in enumerate([*regions.nodes.tolist(), *regions.other_nodes])}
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


def _truth(regions: Regions, truth: Mask, guide: Picture | None) -> dict[str, Any]:
    """Return the true mask's pixels, the map's scores against it, and the best nodes."""
    best = upper_bound(regions, truth)
    pixels = truth.objects.astype(np.uint8)
    if truth.counted is not None:
        pixels[~truth.counted] = _IGNORED
    return {
        "pixels": page_raster(pixels),
        "hasIgnored": truth.counted is not None,
        "scores": _scores(regions, truth, guide),
        "best": [
            ["Best node", [regions.row(best.node)], best.node_iou],
            ["Best leaves", list(map(regions.row, best.leaves)), best.leaves_iou],
        ],
    }


def _scores(regions: Regions, truth: Mask, guide: Picture | None) -> list[list[Any]]:
    try:
        saliency = render(regions, guide=guide)
    except HierarchyError:  # it has no map
        return []
    scores = score_map(saliency, truth, rescale=False)
    return [["MAE of the map", scores.mae], ["IoU above 0.5", scores.iou_at_half]]
