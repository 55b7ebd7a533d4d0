"""Visitors that score nodes, region distances, and the built-in cues."""

from saltree.cues.affinity import Affinity, weigh
from saltree.cues.base import Cue, array_cue, cue, score
from saltree.cues.check import check_cue
from saltree.cues.contrast import SOH, GlobalContrast, LocalContrast
from saltree.cues.distances import EMD, Distance, MeanColor, SlicedEMD
from saltree.cues.features import Columns, Products
from saltree.cues.kong import CenterBoundaryPrior, ColorContrast, ColorDistribution
from saltree.cues.objectness import Objectness
from saltree.cues.priors import BoundaryPrior, CenterPrior
from saltree.cues.smoothing import ClusterSmoothing, NeighborSmoothing
from saltree.cues.transforms import Normalized

__all__ = [
    "EMD",
    "SOH",
    "Affinity",
    "BoundaryPrior",
    "CenterBoundaryPrior",
    "CenterPrior",
    "ClusterSmoothing",
    "ColorContrast",
    "ColorDistribution",
    "Columns",
    "Cue",
    "Distance",
    "GlobalContrast",
    "LocalContrast",
    "MeanColor",
    "NeighborSmoothing",
    "Normalized",
    "Objectness",
    "Products",
    "SlicedEMD",
    "array_cue",
    "check_cue",
    "cue",
    "score",
    "weigh",
]
