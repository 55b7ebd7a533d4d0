"""Saliency models: frozen values that name a builder, a cue and a fusion."""

from saltree.models.files.model_file import load_model, save_model
from saltree.models.fusion.base import (
    Fusion,
    LoopyPropagation,
    Max,
    Mean,
    OwnScore,
    TreePropagation,
)
from saltree.models.fusion.fuse import fuse, render
from saltree.models.fusion.learned import LearnedPropagation
from saltree.models.kong import KONG_CUES
from saltree.models.learned.cue import Learned
from saltree.models.model import Model
from saltree.models.saliency import saliency
from saltree.models.shipped import get_model
from saltree.models.vilaplana import HPModel, hp, soh

__all__ = [
    "KONG_CUES",
    "Fusion",
    "HPModel",
    "Learned",
    "LearnedPropagation",
    "LoopyPropagation",
    "Max",
    "Mean",
    "Model",
    "OwnScore",
    "TreePropagation",
    "fuse",
    "get_model",
    "hp",
    "load_model",
    "render",
    "saliency",
    "save_model",
    "soh",
]
