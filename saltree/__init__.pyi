from . import (
    analysis,
    backbones,
    batch,
    builders,
    cues,
    datasets,
    errors,
    graph,
    image,
    inference,
    io,
    matting,
    metrics,
    models,
    training,
    viz,
)
from .analysis import explain, object_cutouts, proposals, top_objects, upper_bound
from .annotator import Annotator
from .batch import compare
from .builders import bpt, gpb, look_closer, object_contours, object_tree, pyramid, ucm
from .cues import Cue, array_cue, check_cue, cue, score, weigh
from .datasets import Dataset
from .graph import Hierarchy, Region, Regions, from_merges, lift, paint, pool
from .graph.operations.best_cut import best_cut
from .graph.operations.combine import combine
from .graph.operations.join import join, split
from .graph.operations.link import link_nearest
from .image import demo_photo, read_gray, read_image, write_png
from .image.masks import LabelImage
from .inference import energy, infer
from .interactive.correct import correct
from .interactive.label import label
from .interactive.select import select
from .io import export, load, save
from .io.sources import with_layers
from .matting import crop, cutout, matte
from .models import fuse, load_model, render, saliency, save_model
from .training import node_table, train, train_decoder, train_fusion, train_head
from .viz import inspect

__all__ = [
    "Annotator",
    "Cue",
    "Dataset",
    "Hierarchy",
    "LabelImage",
    "Region",
    "Regions",
    "analysis",
    "array_cue",
    "backbones",
    "batch",
    "best_cut",
    "bpt",
    "builders",
    "check_cue",
    "combine",
    "compare",
    "correct",
    "crop",
    "cue",
    "cues",
    "cutout",
    "datasets",
    "demo_photo",
    "energy",
    "errors",
    "explain",
    "export",
    "from_merges",
    "fuse",
    "gpb",
    "graph",
    "image",
    "infer",
    "inference",
    "inspect",
    "io",
    "join",
    "label",
    "lift",
    "link_nearest",
    "load",
    "load_model",
    "look_closer",
    "matte",
    "matting",
    "metrics",
    "models",
    "node_table",
    "object_contours",
    "object_cutouts",
    "object_tree",
    "paint",
    "pool",
    "proposals",
    "pyramid",
    "read_gray",
    "read_image",
    "render",
    "saliency",
    "save",
    "save_model",
    "score",
    "select",
    "split",
    "top_objects",
    "train",
    "train_decoder",
    "train_fusion",
    "train_head",
    "training",
    "ucm",
    "upper_bound",
    "viz",
    "weigh",
    "with_layers",
    "write_png",
]
