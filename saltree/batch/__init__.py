"""Runs over folders, and comparisons of methods."""

from typing import TYPE_CHECKING, Any

from saltree.batch.compare import compare
from saltree.batch.graphs import plan_graphs
from saltree.batch.labels import plan_labels
from saltree.batch.maps import plan_maps
from saltree.batch.plan import Plan
from saltree.batch.proposals import plan_proposals
from saltree.batch.results import Result
from saltree.parallel import Failure

if TYPE_CHECKING:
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


def __getattr__(name: str) -> Any:
    if name != "train_recipe":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from saltree.training import train_recipe  # a run over a folder should not wait for this

    return train_recipe
