"""The model `logistic`, of Kong, Duan, Wu and Yang, "Salient region detection via feature
combination and discriminative classifier", 2015."""

from collections.abc import Sequence

import numpy as np

from saltree._internal.options import check_flag
from saltree.cues import (
    CenterBoundaryPrior,
    ClusterSmoothing,
    ColorContrast,
    ColorDistribution,
    Columns,
    Cue,
    NeighborSmoothing,
    Normalized,
    Objectness,
    Products,
)
from saltree.cues.base import CueLike
from saltree.cues.layer import holds_layer_cue
from saltree.graph import Regions
from saltree.graph.operations.paint import map_painting, working_map
from saltree.graph.schema import SALIENCY
from saltree.models.fusion.fuse import stretch_saliency

#: The paper's four cues.
KONG_CUES = (ColorContrast(), ColorDistribution(), CenterBoundaryPrior(), Objectness())

#: The spatial parameter of the reinforcement around the salient center.
REINFORCEMENT = 0.4


def features(cues: Sequence[CueLike] = KONG_CUES, *, smooth: bool = True, products: int = 4) -> Cue:
    """Scale each cue to 0-1 in each level, smooth it twice, and form the products of the cues."""
    check_flag("smooth", smooth)
    columns: Cue = Columns(cues)
    if smooth:
        # Smoothing goes by color, and would wipe out what only a named layer shows.
        of_layers = [cue for cue in cues if holds_layer_cue(cue)]
        others = [cue for cue in cues if not holds_layer_cue(cue)]
        parts: list[Cue] = []
        if others:
            scaled = Normalized(Columns(others) if of_layers else columns, by_level=True)
            parts.append(NeighborSmoothing(ClusterSmoothing(scaled)))
        if of_layers:
            parts.append(Normalized(Columns(of_layers), by_level=True))
        columns = parts[0] if len(parts) == 1 else Columns(parts)
    return columns if products == 1 else Products(columns, products)


def reinforce(regions: Regions, sigma2: float) -> None:
    """Dim the saliency away from its own center, and stretch the map (section 2.4.2)."""
    fused = working_map(regions, regions[SALIENCY], map_painting(regions.structure)).clip(0)
    falloffs = []
    for mass in (fused.sum(axis=1, dtype=float), fused.sum(axis=0, dtype=float)):
        place = (np.arange(len(mass)) + 0.5) / len(mass)
        center = (place * mass).sum() / mass.sum() if mass.any() else 0.5
        falloffs.append(np.exp(-((place - center) ** 2) / sigma2))
    regions.write("reinforcement", regions.pool(np.outer(*falloffs)))
    stretch_saliency(regions, times="reinforcement")
