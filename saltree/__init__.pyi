from . import batch, cues, errors, inference, io, metrics, models, viz
from .batch import node_table, train
from .builders import bpt, gpb, pyramid, ucm
from .cues import Cue, array_cue, check_cue, cue, score, weigh
from .graph import Hierarchy, Region, Regions, from_merges, paint, pool
from .image import demo_photo, read_image
from .inference import energy, infer
from .models import fuse, load_model, render, saliency, save_model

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
    "load_model",
    "metrics",
    "models",
    "node_table",
    "paint",
    "pool",
    "pyramid",
    "read_image",
    "render",
    "saliency",
    "save_model",
    "score",
    "train",
    "ucm",
    "viz",
    "weigh",
]
