"""From node scores to the attribute ``saliency``, and from that to the map."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from saltree._internal.types import Floats
from saltree.cues import score
from saltree.cues.base import CueLike, as_cue, scalar
from saltree.errors import CueError, HierarchyError, OptionError
from saltree.graph import Hierarchy, Regions, paint
from saltree.graph.arrays.statistics import value_range
from saltree.graph.operations.paint import working_map
from saltree.graph.schema import PYRAMID, SALIENCY, forget_derivation
from saltree.image import ImageLike
from saltree.models.fusion.base import Fusion, as_fusion, settings_of
from saltree.models.fusion.derivation import Derivation, Rescale, add_step
from saltree.models.fusion.learned import LearnedPropagation, forget_terms

#: The node attribute in which `fuse` leaves scores that were no attribute yet.
UNFUSED = "unfused"


def fuse(
    h: Hierarchy | Regions,
    scores: CueLike,
    fusion: Fusion | str = "mean",
    *,
    stretch: bool | None = None,
    inclusion: float | None = None,
    adjacency: float | None = None,
) -> None:
    """Join node scores across scales into the attribute ``saliency``, which `render` paints.

    The steps are recorded in ``h.graph["fusion"]``, for `saltree.explain`.

    Parameters
    ----------
    h : Hierarchy, or its Regions
        The graph to write on.
    scores : str, dict, array, tensor or cue
        A number for each node. Scores that are no attribute yet are stored as ``unfused``.
    fusion : {"mean", "max", "bp", "lbp", "learned", "none"} or Fusion
        The mean or maximum over each node and its ancestors; `saltree.infer` on the inclusion
        edges or on both kinds; or each node's own score.
    stretch : bool, optional
        Scale the result so that its map spans 0-1. A fusion given by name does that by default.
    inclusion, adjacency : float, optional
        The strengths of "bp" and "lbp", as in `saltree.infer`.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo())
    >>> saltree.fuse(h, saltree.cues.GlobalContrast(), "bp", inclusion=4)
    >>> float(saltree.render(h).max())
    1.0
    """
    fusion = as_fusion(fusion)
    settings = {"stretch": stretch, "inclusion": inclusion, "adjacency": adjacency}
    given = {name: value for name, value in settings.items() if value is not None}
    if unused := given.keys() - settings_of(fusion).keys():
        raise OptionError(f"fusion {fusion.name!r} takes no {' or '.join(sorted(unused))}")
    fusion = replace(fusion, **given)  # type: ignore[arg-type]
    if isinstance(scores, str) and scores == SALIENCY:
        raise OptionError(f"{SALIENCY!r} is the result; give the scores another name")
    regions, cue = Regions.of(h), as_cue(scores)
    if not isinstance(scores, str):
        score(regions, cue, UNFUSED, factors=True)
    name = scores if isinstance(scores, str) else UNFUSED
    fused = np.asarray(fusion.fuse(regions, scalar(name, regions)), np.float64)
    if fused.shape != (len(regions),) or not np.isfinite(fused).all():
        raise CueError(f"fusion {fusion.name!r} must give a finite number for each node")
    forget_derivation(regions.graph)
    if not isinstance(fusion, LearnedPropagation):
        forget_terms(regions)
    Derivation(name, fusion).write(regions.graph)
    regions.write(SALIENCY, fused)
    if fusion.stretch:
        stretch_saliency(regions)


def read_saliency(regions: Regions) -> Floats:
    if SALIENCY not in regions.data[0]:
        raise HierarchyError(
            "no model has scored this graph; use saltree.saliency(..., return_graph=True)"
        )
    return regions[SALIENCY]


def stretch_saliency(regions: Regions, times: str | None = None) -> None:
    """Multiply by the attribute `times`, and scale the map to span 0-1."""
    values = regions[SALIENCY] * regions[times] if times else regions[SALIENCY]
    low, span = map(float, value_range(_shown(regions, values)))
    _rescale(regions, Rescale(times, low, 1 / span if span else 0.0))


def confine_saliency(regions: Regions) -> None:
    """Scale a map that reaches past 0-1 back into it. One that is dim stays dim."""
    shown = _shown(regions, regions[SALIENCY])
    low, high = min(0.0, float(shown.min())), max(1.0, float(shown.max()))
    if high - low > 1 + 1e-6:
        _rescale(regions, Rescale(None, low, 1 / (high - low)))


def _shown(regions: Regions, values: Floats) -> Floats:
    """Return the values that occur in the map."""
    if regions.structure == PYRAMID:
        return working_map(regions, values, "mean").ravel()
    return values[regions.is_leaf]


def _rescale(regions: Regions, step: Rescale) -> None:
    regions.write(SALIENCY, regions[SALIENCY] * step.gain(regions) + step.offset(regions))
    add_step(regions.graph, step)


def render(h: Hierarchy | Regions, *, guide: ImageLike | None = None) -> Floats:
    """Return the map of a graph that a model has scored.

    Parameters
    ----------
    h : Hierarchy, or its Regions
        A graph whose nodes have a ``saliency``.
    guide : picture, optional
        The full-size picture, which the edges of the map then follow.

    Returns
    -------
    ndarray of float32, H x W
        In 0-1: the value of each pixel's leaf, or in a pyramid the mean over its levels.

    Raises
    ------
    HierarchyError
        If the saliency is missing, or its map does not lie in 0-1.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.models.soh(saltree.bpt(saltree.demo_photo()))
    >>> saltree.render(h).shape
    (400, 600)
    """
    saliency = paint(h, SALIENCY, guide=guide)
    low, high = saliency.min(), saliency.max()
    if low < -1e-3 or high > 1 + 1e-3:
        raise HierarchyError(
            f"the map spans {low:g} to {high:g}, and not 0-1; saltree.fuse scales node scores"
        )
    return saliency.clip(0, 1, out=saliency)
