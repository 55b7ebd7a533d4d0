"""Tables of node features, and fitting models to true masks."""

from saltree.training.head import train_head
from saltree.training.recipes import train_recipe
from saltree.training.table import NodeTable
from saltree.training.train import node_table, train

__all__ = ["NodeTable", "node_table", "train", "train_head", "train_recipe"]
