"""Edge weights from region distances or from a user's function."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from saltree._internal.options import check_choice, check_number
from saltree._internal.types import Floats, Ints
from saltree.cues.distances import Distance, DistanceLike, as_distance
from saltree.graph import Hierarchy, Region, Regions
from saltree.graph.schema import ADJACENCY, EDGE_KINDS, SIGMA_COLOR


@dataclass(frozen=True)
class Affinity(Distance):
    """exp(-d^2 / sigma^2) of a region distance d: the weight in Vilaplana's equation 12."""

    distance: DistanceLike = "sliced"
    sigma: float = SIGMA_COLOR

    def __post_init__(self) -> None:
        as_distance(self.distance)
        check_number("sigma", self.sigma)

    def compute(self, regions: Regions, i: Ints, j: Ints) -> Floats:
        return np.exp(-((as_distance(self.distance)(regions, i, j) / self.sigma) ** 2))


def weigh(
    h: Hierarchy | Regions,
    weight: Distance | Callable[[Region, Region], Any],
    name: str = "weight",
    *,
    kind: str = ADJACENCY,
) -> None:
    """Store a function of its two regions as an attribute of each edge of one kind.

    A tree built with ``adjacency="leaves"``, as by the learned models, has no adjacency edges
    between inner nodes to weigh.

    Parameters
    ----------
    weight : Affinity, Distance, or a function of two regions
        It gives a number, 0 or more. The region with the lower id comes first.
    kind : {"adjacency", "inclusion"}
    """
    check_choice("kind", kind, EDGE_KINDS)
    regions = Regions.of(h)
    edges = regions.adjacency if kind == ADJACENCY else regions.inclusion
    edges.write(name, as_distance(weight)(regions, edges.first, edges.second))
