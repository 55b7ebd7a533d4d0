"""From an image to a hierarchy."""

from saltree.builders.bpt import bpt
from saltree.builders.contours import gpb
from saltree.builders.ucm import ucm

__all__ = ["bpt", "gpb", "ucm"]
