"""The model `logistic`, of Kong, Duan, Wu and Yang, "Salient region detection via feature
combination and discriminative classifier", 2015."""

from collections.abc import Sequence
from pathlib import Path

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
from saltree.models.recipe import Shipped

LOGISTIC = Shipped(Path(__file__).with_name("weights.json"))

#: The paper's four cues.
KONG_CUES = (ColorContrast(), ColorDistribution(), CenterBoundaryPrior(), Objectness())

#: The spatial parameter of the reinforcement around the salient center.
REINFORCEMENT = 0.4


def features(cues: Sequence[CueLike] = KONG_CUES, *, smooth: bool = True, products: int = 4) -> Cue:
    """Scale each cue to 0-1 in each layer, smooth it twice, and form the products of the cues."""
    check_flag("smooth", smooth)
    columns: Cue = Columns(cues)
    if smooth:
        columns = NeighborSmoothing(ClusterSmoothing(Normalized(columns, by_level=True)))
    return columns if products == 1 else Products(columns, products)
