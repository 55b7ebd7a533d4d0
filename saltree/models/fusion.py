"""Joining the scores of all scales into one saliency for each leaf."""

from typing import Any

from saltree._internal.options import check_choice
from saltree._internal.types import Floats
from saltree.cues.base import scalar
from saltree.errors import HierarchyError, OptionError
from saltree.graph import Hierarchy, Regions, paint
from saltree.graph.painting import Painting, along_ancestors, value_range, working_map
from saltree.graph.schema import EDGE_KINDS, FUSION, INCLUSION, PYRAMID, STACK, TREE
from saltree.image import ImageLike
from saltree.inference.energy import Energy, read_energy
from saltree.inference.solve import solve

FUSIONS = ("mean", "max", "bp", "lbp")
_NO_FUSION = "none"

#: The node attribute in which every model leaves its result.
SALIENCY = "saliency"
#: Those in which `saltree.correct` leaves its change, and the value before it.
CORRECTION, UNCORRECTED = "correction", "uncorrected"


def fuse(
    h: Hierarchy | Regions,
    scores: str,
    fusion: str = "mean",
    *,
    stretch: bool = True,
    **strengths: float,
) -> None:
    """Join a node attribute across scales into ``saliency``.

    The map is that of the leaves. A pyramid's layers do not nest, so there it is the mean over
    the layers, and each node keeps a value of its own. `render` paints either. The steps are
    recorded in ``h.graph["fusion"]``, for `saltree.explain`.

    Parameters
    ----------
    scores : str
        The attribute to fuse. The root's counts only in a merge tree's mean or maximum.
    fusion : {"mean", "max", "bp", "lbp", "none"}
        The mean or maximum over each node and its ancestors; `saltree.infer` on the inclusion
        edges or on all edges; or each node's own score.
    stretch : bool
        Scale the result so that its map spans 0-1.
    **strengths
        `inclusion` and `adjacency`, as in `saltree.infer`.
    """
    check_choice("fusion", fusion, [*FUSIONS, _NO_FUSION])
    if not isinstance(scores, str) or scores == SALIENCY:
        raise OptionError(f"scores must name an attribute other than {SALIENCY!r}; got {scores!r}")
    for kind in strengths:
        check_choice("a strength", kind, EDGE_KINDS)
    regions = Regions.of(h)
    fused = scalar(scores, regions)
    if fusion in ("bp", "lbp"):
        fused = solve(fusion_energy(regions, fused, fusion, strengths)).mean
    elif strengths:
        raise OptionError(f"fusion {fusion!r} takes no {' or '.join(strengths)}")
    elif fusion == "max" or (fusion == "mean" and regions.structure != PYRAMID):
        regions.require("fusion by the maximum", TREE, STACK)
        fused = along_ancestors(regions, fused, fusion)
    record = {"scores": scores, "method": fusion, "strengths": strengths, "steps": []}
    regions.graph.graph[FUSION] = record
    regions.erase([CORRECTION, UNCORRECTED])
    if stretch:
        write_saliency(regions, fused)
    else:
        regions.write(SALIENCY, fused)


def fusion_energy(
    regions: Regions, scores: Floats, fusion: str, strengths: dict[str, Any]
) -> Energy:
    edges = EDGE_KINDS if fusion == "lbp" else INCLUSION
    return read_energy(regions, scores, edges=edges, **strengths)


def read_saliency(regions: Regions) -> Floats:
    if SALIENCY not in regions.data[0]:
        raise HierarchyError(
            "no model has scored this graph; use saltree.saliency(..., return_graph=True)"
        )
    return regions[SALIENCY]


def write_saliency(regions: Regions, values: Floats, times: str | None = None) -> None:
    """Multiply by the attribute `times`, scale the map to 0-1, and record that step."""
    values = values * regions[times] if times else values
    if regions.structure == PYRAMID:
        low, span = map(float, value_range(working_map(regions, values, "mean").ravel()))
    else:
        low, span = map(float, value_range(values[regions.is_leaf]))
    scale = 1 / span if span else 0.0
    regions.write(SALIENCY, (values - low) * scale)
    record_step(regions.graph, times=times, low=low, scale=scale)


def record_step(h: Hierarchy, **step: Any) -> None:
    record = h.graph.get(FUSION)
    if record is not None:  # replaced and not changed, since copies of the graph share it
        h.graph[FUSION] = record | {"steps": [*record["steps"], step]}


def render(h: Hierarchy, *, guide: ImageLike | None = None) -> Floats:
    """Return the map of a graph that a model has scored."""
    saliency = paint(h, SALIENCY, map_painting(h.structure), guide=guide)
    low, high = saliency.min(), saliency.max()
    if low < -1e-3 or high > 1 + 1e-3:
        raise HierarchyError(
            f"the map spans {low:g} to {high:g}, and not 0-1; saltree.fuse scales node scores"
        )
    return saliency.clip(0, 1, out=saliency)


def map_painting(structure: str) -> Painting:
    return "mean" if structure == PYRAMID else "leaves"
