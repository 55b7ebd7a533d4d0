"""From an image to a hierarchy."""

from saltree.builders.bpt import bpt

__all__ = ["bpt"]
