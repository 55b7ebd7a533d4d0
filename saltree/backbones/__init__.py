"""Backbones: from a picture to a grid of features."""

from saltree.backbones.base import Backbone
from saltree.backbones.compact import Compact
from saltree.backbones.dinov2 import DINOv2

__all__ = ["Backbone", "Compact", "DINOv2"]
