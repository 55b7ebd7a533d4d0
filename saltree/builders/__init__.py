"""From a picture to a hierarchy."""

from saltree.builders.base import Builder
from saltree.builders.bpt import BPT, bpt
from saltree.builders.closer_look import look_closer
from saltree.builders.object_tree import ObjectTree, object_contours, object_tree
from saltree.builders.pyramid import Pyramid, pyramid
from saltree.builders.ucm import UCM, ucm
from saltree.builders.ucm.gpb import gpb

__all__ = [
    "BPT",
    "UCM",
    "Builder",
    "ObjectTree",
    "Pyramid",
    "bpt",
    "gpb",
    "look_closer",
    "object_contours",
    "object_tree",
    "pyramid",
    "ucm",
]
