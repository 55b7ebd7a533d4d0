"""Runs over folders, and comparisons of methods."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from saltree.batch.compare import compare
from saltree.batch.graphs import plan_graphs
from saltree.batch.maps import plan_maps
from saltree.batch.plan import Plan
from saltree.batch.proposals import plan_proposals
from saltree.batch.results import Result
from saltree.parallel import Failure

if TYPE_CHECKING:
    from saltree.batch.labels import plan_labels
    from saltree.training import train_recipe

__all__ = [
    "Failure",
    "Plan",
    "Result",
    "compare",
    "plan_graphs",
    "plan_labels",
    "plan_maps",
    "plan_proposals",
    "train_recipe",
]

#: The homes of names whose imports a run that makes maps should not wait for.
_LATER = {"plan_labels": "saltree.batch.labels", "train_recipe": "saltree.training"}


def __getattr__(name: str) -> Any:
    if name not in _LATER:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LATER[name]), name)
