"""A library of node features for learned models. Most need a merge tree."""

from saltree.cues.features.appearance import Appearance
from saltree.cues.features.base import Features
from saltree.cues.features.connectivity import BoundaryConnectivity
from saltree.cues.features.context import Context
from saltree.cues.features.relatives import Ancestral, Ranked
from saltree.cues.features.shape import Shape
from saltree.cues.features.surround import BorderLikeness, ColorSpread, RangeContrast

__all__ = [
    "Ancestral",
    "Appearance",
    "BorderLikeness",
    "BoundaryConnectivity",
    "ColorSpread",
    "Context",
    "Features",
    "RangeContrast",
    "Ranked",
    "Shape",
]
