"""Runs over folders, and comparisons of methods."""

from saltree.batch.compare import compare
from saltree.batch.graphs import plan_graphs
from saltree.batch.maps import plan_maps
from saltree.batch.plan import Plan, Result
from saltree.io.pairing import Pair, pair_with_masks
from saltree.parallel import Failure
from saltree.training import train_recipe

__all__ = [
    "Failure",
    "Pair",
    "Plan",
    "Result",
    "compare",
    "pair_with_masks",
    "plan_graphs",
    "plan_maps",
    "train_recipe",
]
