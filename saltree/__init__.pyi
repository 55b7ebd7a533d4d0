from . import batch, cues, errors, inference, io, metrics, models, viz
from .builders import bpt, gpb, ucm
from .cues import Cue, array_cue, check_cue, cue, score, weigh
from .graph import Hierarchy, Region, Regions, from_merges, paint, pool
from .image import demo_photo, read_image
from .inference import energy, infer
from .models import fuse, saliency

__all__ = [
    "Cue",
    "Hierarchy",
    "Region",
    "Regions",
    "array_cue",
    "batch",
    "bpt",
    "check_cue",
    "cue",
    "cues",
    "demo_photo",
    "energy",
    "errors",
    "from_merges",
    "fuse",
    "gpb",
    "infer",
    "inference",
    "io",
    "metrics",
    "models",
    "paint",
    "pool",
    "read_image",
    "saliency",
    "score",
    "ucm",
    "viz",
    "weigh",
]
