"""Hierarchies to and from files and other libraries."""

from saltree.io.archive import load, save
from saltree.io.arrays import to_arrays
from saltree.io.dendrograms import from_higra, from_linkage, to_higra, to_linkage
from saltree.io.export import export, read_export
from saltree.io.frames import from_pandas, to_pandas, update_from_pandas
from saltree.io.geometric import load_dataset, to_pyg
from saltree.io.partitions import from_partitions
from saltree.io.plain import to_plain
from saltree.io.ucm2 import from_ucm2, to_ucm2

__all__ = [
    "export",
    "from_higra",
    "from_linkage",
    "from_pandas",
    "from_partitions",
    "from_ucm2",
    "load",
    "load_dataset",
    "read_export",
    "save",
    "to_arrays",
    "to_higra",
    "to_linkage",
    "to_pandas",
    "to_plain",
    "to_pyg",
    "to_ucm2",
    "update_from_pandas",
]
