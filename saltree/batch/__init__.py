"""Folders and data sets."""

from saltree.batch.evaluate import evaluate
from saltree.batch.files import Pair, pair_with_masks
from saltree.batch.run import Task, plan, run
from saltree.parallel import Failure

__all__ = ["Failure", "Pair", "Task", "evaluate", "pair_with_masks", "plan", "run"]
