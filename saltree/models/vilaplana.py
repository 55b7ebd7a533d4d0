"""The two models of V. Vilaplana, "Saliency maps on image hierarchies", 2015."""

from collections.abc import Iterable, Sequence

from saltree._internal.options import check_choice, check_count, check_flag
from saltree.cues import (
    SOH,
    Affinity,
    BoundaryPrior,
    GlobalContrast,
    LocalContrast,
    Normalized,
    score,
    weigh,
)
from saltree.cues.base import CueLike
from saltree.cues.distances import DistanceLike, as_distance
from saltree.graph import Hierarchy, Regions
from saltree.graph.schema import STACK
from saltree.models.fusion import fuse

CONTRASTS = ("global", "local")


def soh(
    h: Hierarchy,
    *,
    distance: DistanceLike = "sliced",
    sigma2: float = 4.0,
    cue: CueLike | None = None,
    fusion: str = "mean",
    sigma_color: float | None = None,
) -> Hierarchy:
    """Saliency over the hierarchy (section 4.2): score every node, and average along ancestors.

    Writes ``soh``, its factors and ``saliency`` on the nodes of `h`, and returns `h`.

    Parameters
    ----------
    distance : {"sliced", "emd", "mean"}, Distance, or a function of two regions
    sigma2 : float
        The reach of the global contrast, in an image that spans 0-1.
    cue : cue, optional
        The node score, in place of ``SOH(distance, sigma2)``.
    fusion : {"mean", "max", "bp", "lbp"}
    sigma_color : float, optional
        For "lbp", weigh the adjacency edges anew by ``Affinity(distance, sigma_color)``. By
        default their weights stay as they are in the graph.
    """
    as_distance(distance)
    regions = Regions(h)
    score(regions, SOH(distance, sigma2) if cue is None else cue, "soh", factors=True)
    return _fused(regions, "soh", fusion, distance, sigma_color)


def hp(
    h: Hierarchy,
    *,
    levels: int | Sequence[int] | None = None,
    contrast: str = "global",
    boundary_prior: bool = True,
    distance: DistanceLike = "sliced",
    sigma2: float = 0.4,
    cue: CueLike | None = None,
    fusion: str = "mean",
    sigma_color: float | None = None,
) -> Hierarchy:
    """Saliency on a hierarchy of partitions (section 4.1): score each level, and fuse them.

    Returns the stack of levels, with ``hp``, its factors and ``saliency`` on its nodes.

    Parameters
    ----------
    h : Hierarchy
        A merge tree, or a stack to use as it is.
    levels : int or sequence of int, optional
        The number of levels from 100 to 3 regions, 6 by default, or the number of regions in
        each. A count above that of the leaves stands for the leaves.
    contrast : {"global", "local"}
    boundary_prior : bool
    distance, sigma2, fusion, sigma_color
        As in `soh`.
    cue : cue, optional
        The node score, in place of the contrast and the prior.
    """
    check_choice("contrast", contrast, CONTRASTS)
    check_flag("boundary_prior", boundary_prior)
    as_distance(distance)
    stack = Regions(_stack(h, levels))
    if cue is None:
        cue = GlobalContrast(distance, sigma2) if contrast == "global" else LocalContrast(distance)
        if boundary_prior:
            cue = cue * BoundaryPrior()
    score(stack, Normalized(cue), "hp", factors=True)
    return _fused(stack, "hp", fusion, distance, sigma_color)


def _stack(h: Hierarchy, levels: int | Sequence[int] | None) -> Hierarchy:
    if levels is None:
        return h if h.structure == STACK else h.levels()
    if not isinstance(levels, Iterable):
        return h.levels(levels)
    for count in levels:
        check_count("each of levels", count)
    n_leaves = len(h.leaves)
    return h.levels(sorted({min(count, n_leaves) for count in levels}))


def _fused(
    regions: Regions, scores: str, fusion: str, distance: DistanceLike, sigma_color: float | None
) -> Hierarchy:
    if sigma_color is not None and fusion == "lbp":
        weigh(regions, Affinity(distance, sigma_color))
    fuse(regions, scores, fusion)
    scored: Hierarchy = regions.graph
    return scored
