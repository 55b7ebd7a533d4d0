"""Explanations of scores, objects as nodes, corrections by strokes and selection by clicks."""

from saltree.analysis.bounds import UpperBound, upper_bound
from saltree.analysis.correction import correct
from saltree.analysis.cutouts import object_cutouts
from saltree.analysis.explain import Explanation, Term, explain
from saltree.analysis.objects import SalientObject, top_objects
from saltree.analysis.selection import select

__all__ = [
    "Explanation",
    "SalientObject",
    "Term",
    "UpperBound",
    "correct",
    "explain",
    "object_cutouts",
    "select",
    "top_objects",
    "upper_bound",
]
