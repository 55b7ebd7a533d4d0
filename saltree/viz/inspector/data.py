"""What an inspector looks at, and that as data for the page, which names nodes by their rows."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from matplotlib import colormaps

from saltree._internal.types import Ints
from saltree.analysis.upper_bound import upper_bound
from saltree.errors import HierarchyError, OptionError
from saltree.graph import Hierarchy, Regions
from saltree.graph.operations.truth import true_shares
from saltree.graph.schema import BUILDER, FUSION, OBJECT_SHARE, SALIENCY, STRUCTURES
from saltree.image import ImageLike, Layers, Picture
from saltree.image.decode.sources import file_name
from saltree.image.masks import Mask, MaskLike, MaskValues
from saltree.io.sources import read_source
from saltree.metrics import score_map
from saltree.models import get_model
from saltree.models.fusion.fuse import render
from saltree.models.saliency import checked_options, scored_graph
from saltree.viz.graphs import by_kind, label, tree_layout
from saltree.viz.inspector.attributes import attribute, attributes, listed
from saltree.viz.inspector.explanations import explanations, rounded
from saltree.viz.inspector.images import (
    find_atoms,
    layer_images,
    pack,
    pack_raster,
    page_raster,
    photo_uri,
)

_MAX_NODES = 20_000
_IGNORED = 2  # in the page's true mask, beside 0 and 1


@dataclass(frozen=True)
class Subject:
    """A graph, with its full-size picture and its true mask if they are known."""

    graph: Hierarchy
    title: str
    #: The name of the model, if it ran for this page. Otherwise the graph has to tell.
    model: str | None
    guide: Picture | None
    truth: Mask | None

    @classmethod
    def open(
        cls,
        source: ImageLike | Hierarchy,
        guide: ImageLike | None = None,
        mask: MaskLike | None = None,
        title: str | None = None,
        *,
        object_values: MaskValues = None,
        ignore_values: MaskValues = None,
        layers: Layers | None = None,
        transparency: bool | None = None,
        **options: Any,
    ) -> Self:
        """Read the arguments of `inspect`, and run the model if it has to run."""
        options, truth = checked_options(options), None
        if mask is not None:
            truth = Mask.read(mask, object_values=object_values, ignore_values=ignore_values)
        elif object_values is not None or ignore_values is not None:
            raise OptionError("object_values= and ignore_values= need mask=")
        if title is None:
            title = Path(file_name(source) or file_name(guide) or "Hierarchy").name
        read = read_source(source, layers, transparency)
        h, model = scored_graph(read, **options), get_model(**options)
        photo = read if isinstance(read, Picture) else None
        if guide is not None:
            photo = h.picture.read_guide(Picture.read(guide, transparency=transparency))
        return cls(h, title, model.name if model.scores and h is not read else None, photo, truth)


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
        **_tree(regions),
        **_additions(regions),
        "facts": _facts(regions, subject.model),
        "shape": regions.picture.grid.shape,
        "atomRows": atoms.rows.tolist(),
        "isSampled": atoms.is_sampled,
        "map": _map(regions, atoms.rows),
        "attributes": columns,
        "explanation": explanations(regions, atoms.rows),
        "colors": colormaps["inferno"](np.linspace(0.04, 1, 256), bytes=True)[:, :3].tolist(),
    }
    return {
        "title": subject.title.encode(errors="replace").decode(),
        "graph": pack(graph),
        "photo": photo_uri(regions.picture, guide),
        "atoms": pack_raster(atoms.image),
        "layers": layer_images(regions.picture),
        "truth": None if truth is None else _truth(regions, truth, guide),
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
