"""Saliency models: short recipes over the public steps."""

from saltree.models.fusion import fuse
from saltree.models.recipe import Recipe, saliency
from saltree.models.vilaplana import hp, soh

__all__ = ["Recipe", "fuse", "hp", "saliency", "soh"]
