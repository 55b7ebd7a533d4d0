"""Visitors that score nodes, region distances, and the built-in cues."""

from saltree.cues.affinity import Affinity, weigh
from saltree.cues.base import Cue, array_cue, cue, score
from saltree.cues.check import check_cue
from saltree.cues.contrast import SOH, GlobalContrast, LocalContrast
from saltree.cues.distances import EMD, Distance, MeanColor, SlicedEMD
from saltree.cues.priors import BoundaryPrior, CenterPrior
from saltree.cues.transforms import Normalized

__all__ = [
    "EMD",
    "SOH",
    "Affinity",
    "BoundaryPrior",
    "CenterPrior",
    "Cue",
    "Distance",
    "GlobalContrast",
    "LocalContrast",
    "MeanColor",
    "Normalized",
    "SlicedEMD",
    "array_cue",
    "check_cue",
    "cue",
    "score",
    "weigh",
]
