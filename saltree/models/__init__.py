"""Saliency models: frozen values that name a builder, a cue and a fusion."""

from saltree.models.base import Model
from saltree.models.compact import CompactModel
from saltree.models.dino import DinoModel
from saltree.models.fusion import Fusion, LoopyPropagation, Max, Mean, OwnScore, TreePropagation
from saltree.models.learned import Learned
from saltree.models.learned_fusion import LearnedPropagation
from saltree.models.logistic import KONG_CUES
from saltree.models.model_file import load_model, save_model
from saltree.models.pipeline import saliency
from saltree.models.registry import get_model
from saltree.models.scoring import fuse, render
from saltree.models.trained import TrainedModel
from saltree.models.vilaplana import HPModel, SOHModel, hp, soh

__all__ = [
    "KONG_CUES",
    "CompactModel",
    "DinoModel",
    "Fusion",
    "HPModel",
    "Learned",
    "LearnedPropagation",
    "LoopyPropagation",
    "Max",
    "Mean",
    "Model",
    "OwnScore",
    "SOHModel",
    "TrainedModel",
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
