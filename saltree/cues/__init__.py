"""Visitors that score nodes, region distances, and the built-in cues."""

from saltree.cues.base import Cue, array_cue, cue
from saltree.cues.check import check_cue
from saltree.cues.distances import EMD, Affinity, Distance, MeanColor, SlicedEMD
from saltree.cues.features.appearance import Appearance
from saltree.cues.features.base import Features
from saltree.cues.features.connectivity import BoundaryConnectivity
from saltree.cues.features.context import Context
from saltree.cues.features.relatives import Ancestral, Ranked
from saltree.cues.features.shape import Shape
from saltree.cues.features.surround import BorderLikeness, ColorSpread, RangeContrast
from saltree.cues.layer import Layer, LayerDistance
from saltree.cues.likeness import Likeness
from saltree.cues.network import BackboneFeatures, DecoderSaliency, Dino, Needs, pool_dino
from saltree.cues.object_likeness import ObjectLikeness
from saltree.cues.papers.kong import (
    CenterBoundaryPrior,
    ClusterSmoothing,
    ColorContrast,
    ColorDistribution,
    NeighborSmoothing,
)
from saltree.cues.papers.mumford_shah import MumfordShah
from saltree.cues.papers.objectness import Objectness
from saltree.cues.papers.vilaplana import (
    SOH,
    BoundaryPrior,
    CenterPrior,
    GlobalContrast,
    LocalContrast,
    PartitionContrast,
)
from saltree.cues.score import score
from saltree.cues.transforms import Columns, Normalized, Products
from saltree.cues.weigh import weigh

__all__ = [
    "EMD",
    "SOH",
    "Affinity",
    "Ancestral",
    "Appearance",
    "BackboneFeatures",
    "BorderLikeness",
    "BoundaryConnectivity",
    "BoundaryPrior",
    "CenterBoundaryPrior",
    "CenterPrior",
    "ClusterSmoothing",
    "ColorContrast",
    "ColorDistribution",
    "ColorSpread",
    "Columns",
    "Context",
    "Cue",
    "DecoderSaliency",
    "Dino",
    "Distance",
    "Features",
    "GlobalContrast",
    "Layer",
    "LayerDistance",
    "Likeness",
    "LocalContrast",
    "MeanColor",
    "MumfordShah",
    "Needs",
    "NeighborSmoothing",
    "Normalized",
    "ObjectLikeness",
    "Objectness",
    "PartitionContrast",
    "Products",
    "RangeContrast",
    "Ranked",
    "Shape",
    "SlicedEMD",
    "array_cue",
    "check_cue",
    "cue",
    "pool_dino",
    "score",
    "weigh",
]
