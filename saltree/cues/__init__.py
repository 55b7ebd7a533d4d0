"""Visitors that score nodes, region distances, and the built-in cues."""

from saltree.cues.affinity import Affinity
from saltree.cues.backbone import BackboneFeatures
from saltree.cues.base import Cue
from saltree.cues.check import check_cue
from saltree.cues.columns import Columns, Products
from saltree.cues.decoder_saliency import DecoderSaliency
from saltree.cues.decorators import array_cue, cue
from saltree.cues.dino import Dino, pool_dino
from saltree.cues.distances import EMD, Distance, MeanColor, SlicedEMD
from saltree.cues.features.appearance import Appearance
from saltree.cues.features.base import Features
from saltree.cues.features.connectivity import BoundaryConnectivity
from saltree.cues.features.context import Context
from saltree.cues.features.relatives import Ancestral, Ranked
from saltree.cues.features.shape import Shape
from saltree.cues.features.surround import BorderLikeness, ColorSpread, RangeContrast
from saltree.cues.layer import Layer, LayerDistance
from saltree.cues.papers.kong import (
    CenterBoundaryPrior,
    ColorContrast,
    ColorDistribution,
    Objectness,
)
from saltree.cues.papers.vilaplana import SOH, GlobalContrast, LocalContrast, PartitionContrast
from saltree.cues.priors import BoundaryPrior, CenterPrior
from saltree.cues.scoring import score
from saltree.cues.smoothing import ClusterSmoothing, NeighborSmoothing
from saltree.cues.transforms import Normalized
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
    "LocalContrast",
    "MeanColor",
    "NeighborSmoothing",
    "Normalized",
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
