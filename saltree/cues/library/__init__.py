"""A library of node features for learned models. Most need a merge tree."""

from saltree.cues.library.appearance import Appearance
from saltree.cues.library.base import Features
from saltree.cues.library.connectivity import BoundaryConnectivity
from saltree.cues.library.context import Context
from saltree.cues.library.relatives import Ancestral, Ranked
from saltree.cues.library.shape import Shape
from saltree.cues.library.surround import BorderLikeness, ColorSpread, RangeContrast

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
