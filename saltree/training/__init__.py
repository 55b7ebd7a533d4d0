"""Tables of node features, and fitting models to true masks."""

from saltree.training.decoder.train import train_decoder
from saltree.training.fusion import train_fusion
from saltree.training.head import train_head
from saltree.training.table import NodeTable
from saltree.training.train import node_table, train
from saltree.training.two_stages import train_recipe

__all__ = [
    "NodeTable",
    "node_table",
    "train",
    "train_decoder",
    "train_fusion",
    "train_head",
    "train_recipe",
]
