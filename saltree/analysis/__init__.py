"""Explanations of scores, objects as nodes, and corrections by strokes."""

from saltree.analysis.bounds import UpperBound, upper_bound
from saltree.analysis.correction import correct
from saltree.analysis.explain import Explanation, Term, explain
from saltree.analysis.objects import SalientObject, top_objects

__all__ = [
    "Explanation",
    "SalientObject",
    "Term",
    "UpperBound",
    "correct",
    "explain",
    "top_objects",
    "upper_bound",
]
