"""Folders and data sets."""

from saltree.batch.evaluate import evaluate, evaluate_by_segments
from saltree.batch.files import Pair, pair_with_masks
from saltree.batch.recipes import train_recipe
from saltree.batch.run import Task, plan, run
from saltree.batch.table import NodeTable
from saltree.batch.train import node_table, train
from saltree.parallel import Failure

__all__ = [
    "Failure",
    "NodeTable",
    "Pair",
    "Task",
    "evaluate",
    "evaluate_by_segments",
    "node_table",
    "pair_with_masks",
    "plan",
    "run",
    "train",
    "train_recipe",
]
