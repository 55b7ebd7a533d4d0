"""Saliency models: short recipes over the public steps."""

from saltree.models.correction import correct
from saltree.models.fusion import fuse, render
from saltree.models.kong import KONG_CUES, features
from saltree.models.learned import Learned, NodeModel, reinforce
from saltree.models.model_file import load_model, save_model
from saltree.models.pipeline import Pipeline, saliency
from saltree.models.registry import get_model
from saltree.models.vilaplana import hp, soh

__all__ = [
    "KONG_CUES",
    "Learned",
    "NodeModel",
    "Pipeline",
    "correct",
    "features",
    "fuse",
    "get_model",
    "hp",
    "load_model",
    "reinforce",
    "render",
    "saliency",
    "save_model",
    "soh",
]
