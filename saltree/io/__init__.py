"""Hierarchies to and from files and other libraries."""

from saltree.io.archive import load, save
from saltree.io.arrays import to_arrays
from saltree.io.dendrograms import from_higra, from_linkage, to_higra, to_linkage
from saltree.io.export import export, read_export, to_plain
from saltree.io.partitions import from_partitions
from saltree.io.ucm2 import from_ucm2, to_ucm2

__all__ = [
    "export",
    "from_higra",
    "from_linkage",
    "from_partitions",
    "from_ucm2",
    "load",
    "read_export",
    "save",
    "to_arrays",
    "to_higra",
    "to_linkage",
    "to_plain",
    "to_ucm2",
]
