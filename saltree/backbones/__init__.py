"""Networks: a backbone turns a picture into a grid of features, and a decoder reads those."""

from saltree.backbones.compact import Compact
from saltree.backbones.dinov2 import DINOv2
from saltree.backbones.network import Network

__all__ = ["Compact", "DINOv2", "Network"]
