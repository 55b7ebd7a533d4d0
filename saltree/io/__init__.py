"""Hierarchies to and from files and other libraries."""

from saltree.io.archive import load, save
from saltree.io.bridges.arrays import to_arrays
from saltree.io.bridges.pandas import from_pandas, to_pandas, update_from_pandas
from saltree.io.bridges.pyg import load_dataset, to_pyg
from saltree.io.bridges.trees import from_higra, from_linkage, from_partitions, to_higra, to_linkage
from saltree.io.bridges.ucm2 import from_ucm2, to_ucm2
from saltree.io.export import export, read_export
from saltree.io.plain import to_plain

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
