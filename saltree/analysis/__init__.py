"""Explanations of scores, objects as nodes, and the best that a hierarchy allows."""

from saltree.analysis.cutouts import object_cutouts
from saltree.analysis.explain import Explanation, Term, explain
from saltree.analysis.objects import SalientObject, top_objects
from saltree.analysis.proposals import proposals
from saltree.analysis.upper_bound import UpperBound, upper_bound

__all__ = [
    "Explanation",
    "SalientObject",
    "Term",
    "UpperBound",
    "explain",
    "object_cutouts",
    "proposals",
    "top_objects",
    "upper_bound",
]
