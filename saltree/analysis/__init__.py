"""Explanations of scores, objects as nodes, and corrections by strokes."""

from saltree.analysis.correction import correct
from saltree.analysis.explain import Explanation, Term, explain
from saltree.analysis.objects import SalientObject, UpperBound, top_objects, upper_bound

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
