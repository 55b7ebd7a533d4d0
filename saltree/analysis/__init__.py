"""Explanations of scores, and objects as nodes."""

from saltree.analysis.explain import Explanation, Term, explain
from saltree.analysis.objects import SalientObject, UpperBound, top_objects, upper_bound

__all__ = [
    "Explanation",
    "SalientObject",
    "Term",
    "UpperBound",
    "explain",
    "top_objects",
    "upper_bound",
]
