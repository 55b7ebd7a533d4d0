"""Arrays as a `Data` whose text survives PyTorch Geometric's subgraphs and batches.

That library takes any list with as many entries as there are nodes or edges for an attribute of
those, and cuts it along with them.
"""

import reprlib
from collections.abc import Iterable, Iterator
from typing import Any

import torch
from torch_geometric.data import Data

from saltree._internal.types import Array


def as_data(arrays: dict[str, Array], whole: Iterable[str], **more: Any) -> Data:
    """Turn numbers into tensors, and text into lists. No subgraph cuts those named in `whole`."""
    entries = {
        key: array.tolist() if array.dtype.kind == "U" else torch.from_numpy(array)
        for key, array in arrays.items()
    }
    kind = TextIdData if isinstance(entries["node_id"], list) else Data
    return kind(**entries | {key: Names(entries[key]) for key in whole}, **more)


class TextIdData(Data):  # type: ignore[misc]
    """A graph whose ``node_id`` is a list, which belongs to the nodes whatever its length."""

    def is_edge_attr(self, key: str) -> bool:
        return key != "node_id" and bool(super().is_edge_attr(key))


class Names:
    """Read-only names. They are no `Sequence`, since the library turns each into a list."""

    def __init__(self, names: list[str]) -> None:
        self._names = names

    def __len__(self) -> int:
        return len(self._names)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __getitem__(self, index: Any) -> Any:
        return self._names[index]

    def __eq__(self, other: object) -> bool:
        return other == self._names

    def __repr__(self) -> str:
        return repr(self._names)

    def __str__(self) -> str:
        return reprlib.repr(self._names)  # short, since a graph prints it

    def index(self, name: str) -> int:
        return self._names.index(name)
