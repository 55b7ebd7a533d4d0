"""Folders and data sets."""

from saltree.batch.compare import compare
from saltree.batch.files import Pair, pair_with_masks
from saltree.batch.graphs import plan_graphs
from saltree.batch.maps import plan_maps
from saltree.batch.plan import Plan, Result
from saltree.batch.recipes import train_recipe
from saltree.batch.table import NodeTable
from saltree.batch.train import node_table, train
from saltree.parallel import Failure

__all__ = [
    "Failure",
    "NodeTable",
    "Pair",
    "Plan",
    "Result",
    "compare",
    "node_table",
    "pair_with_masks",
    "plan_graphs",
    "plan_maps",
    "train",
    "train_recipe",
]
