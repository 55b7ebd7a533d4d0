"""Joining the scores of all scales into one saliency for each leaf."""

from saltree._options import check_choice
from saltree.cues.base import scalar
from saltree.graph import Hierarchy, Regions
from saltree.graph.painting import along_ancestors, min_max
from saltree.graph.schema import EDGE_KINDS, INCLUSION, STACK, TREE
from saltree.inference.energy import read_energy
from saltree.inference.solve import solve

FUSIONS = ("mean", "max", "bp", "lbp")

#: The node attribute in which every model leaves its result. The map shows that of the leaves.
SALIENCY = "saliency"


def fuse(
    h: Hierarchy, scores: str, fusion: str = "mean", *, name: str = SALIENCY, stretch: bool = True
) -> None:
    """Join a node attribute across scales, in a merge tree or a stack.

    Parameters
    ----------
    scores : str
        The attribute to fuse. The root's score counts only in a merge tree's mean or maximum.
    fusion : {"mean", "max", "bp", "lbp"}
        The mean or maximum over each node and its ancestors; or `saltree.infer` with its default
        strengths, on the inclusion edges or on all edges.
    name : str
        The attribute to write.
    stretch : bool
        Scale the result so that the leaves span 0-1.
    """
    check_choice("fusion", fusion, FUSIONS)
    regions = Regions(h)
    regions.require("fusion", TREE, STACK)
    if fusion in ("mean", "max"):
        fused = along_ancestors(regions, scalar(scores, regions), fusion)
    else:
        edges = EDGE_KINDS if fusion == "lbp" else INCLUSION
        fused = solve(read_energy(regions, scores, edges=edges)).mean
    regions.write(name, min_max(fused, regions.is_leaf) if stretch else fused)
