"""Hierarchies to and from files and other libraries."""

from saltree.io.dendrograms import from_higra, from_linkage, to_higra, to_linkage
from saltree.io.partitions import from_partitions
from saltree.io.ucm2 import from_ucm2, to_ucm2

__all__ = [
    "from_higra",
    "from_linkage",
    "from_partitions",
    "from_ucm2",
    "to_higra",
    "to_linkage",
    "to_ucm2",
]
