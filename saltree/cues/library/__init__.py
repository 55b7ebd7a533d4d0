"""A library of node features for learned models. All but `Shape` need a merge tree."""

from saltree.cues.library.base import Features
from saltree.cues.library.paths import BoundaryConnectivity
from saltree.cues.library.regional import Appearance, Shape
from saltree.cues.library.relatives import Ancestral, Context, Ranked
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
