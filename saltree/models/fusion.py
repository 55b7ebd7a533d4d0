"""Joining the scores of all scales into one saliency for each leaf."""

from saltree._options import check_choice
from saltree._types import Floats
from saltree.cues.base import CueLike, scalar
from saltree.graph import Hierarchy, Regions, paint
from saltree.graph.painting import Painting, along_ancestors, min_max, working_map
from saltree.graph.schema import EDGE_KINDS, INCLUSION, PYRAMID, STACK, TREE
from saltree.image import ImageLike
from saltree.inference.energy import read_energy
from saltree.inference.solve import solve

FUSIONS = ("mean", "max", "bp", "lbp")

#: The node attribute in which every model leaves its result.
SALIENCY = "saliency"


def fuse(h: Hierarchy, scores: CueLike, fusion: str = "mean", *, name: str = SALIENCY) -> None:
    """Join a node attribute across scales, and scale the result so that its map spans 0-1.

    The map is that of the leaves. A pyramid's layers do not nest, so there it is the mean over
    the layers, and each node keeps a value of its own. `render` paints either.

    Parameters
    ----------
    scores : str or cue
        The root's score counts only in a merge tree's mean or maximum.
    fusion : {"mean", "max", "bp", "lbp"}
        The mean or maximum over each node and its ancestors; or `saltree.infer` with its default
        strengths, on the inclusion edges or on all edges.
    name : str
        The attribute to write.
    """
    check_choice("fusion", fusion, FUSIONS)
    regions = Regions(h)
    fused = scalar(scores, regions)
    if fusion in ("bp", "lbp"):
        edges = EDGE_KINDS if fusion == "lbp" else INCLUSION
        fused = solve(read_energy(regions, fused, edges=edges)).mean
    elif fusion == "max" or regions.structure != PYRAMID:
        regions.require("fusion by the maximum", TREE, STACK)
        fused = along_ancestors(regions, fused, fusion)
    regions.write(name, stretched(regions, fused))


def stretched(regions: Regions, values: Floats) -> Floats:
    """Scale node values so that their map spans 0-1."""
    if regions.structure != PYRAMID:
        return min_max(values, values[regions.is_leaf])
    return min_max(values, working_map(regions, values, "mean").ravel())


def render(h: Hierarchy, *, guide: ImageLike | None = None) -> Floats:
    """Return the map of a graph that a model has scored."""
    saliency = paint(h, SALIENCY, map_painting(h.structure), guide=guide)
    return saliency.clip(0, 1, out=saliency)


def map_painting(structure: str) -> Painting:
    return "mean" if structure == PYRAMID else "leaves"
