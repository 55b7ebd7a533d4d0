"""The attributes of nodes or edges as columns of numbers, with errors that name the row."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import chain, repeat
from typing import Any

import numpy as np

from saltree._internal.arrays import finite_array
from saltree._internal.types import Array, Bools, Floats, Ints
from saltree.errors import HierarchyError
from saltree.graph.schema import EDGE_SHAPES, Shape

#: The attributes of one node or edge.
Attributes = dict[str, Any]
_PLAIN, _LARGE = (int, float), 2.0**63


class Table:
    """The attribute dicts of some nodes or edges. Indexing gives one attribute as an array.

    `describe` names a row in messages, and `shapes` has those that some attributes must keep.
    """

    def __init__(
        self,
        data: list[Attributes],
        describe: Callable[[int], str],
        shapes: Mapping[str, Shape] | None = None,
    ) -> None:
        self.data, self.describe, self._shapes = data, describe, shapes or {}
        self._columns: dict[str, Floats] = {}

    def __len__(self) -> int:
        return len(self.data)

    def __contains__(self, name: object) -> bool:
        """Tell whether any row has an attribute."""
        return any(name in data for data in self.data)

    def __getitem__(self, name: str) -> Floats:
        """Return read-only floats, one number or vector a row. All rows must have a finite one."""
        if name not in self._columns:
            column = self.partial(name)
            if np.isnan(column).any():
                raise HierarchyError(f"{self.describe(_first(np.isnan(column)))} has no {name!r}")
            column.flags.writeable = False
            self._columns[name] = column
        return self._columns[name]

    def attributes(self) -> list[Any]:
        """Return the names that any row has.

        Returns
        -------
        list
            In the order in which they first occur.
        """
        return list(dict.fromkeys(chain.from_iterable(self.data)))

    def numeric_attributes(self) -> list[str]:
        """Return the names that are a finite number or vector in every row.

        Returns
        -------
        list of str
            In the order in which they first occur.
        """
        names = []
        for name in self.attributes():
            with suppress(HierarchyError):
                self[name]
                names.append(name)
        return names

    def nonnegative(self, name: str) -> Floats:
        """Return an attribute that must be one number, 0 or more, in each row.

        Parameters
        ----------
        name : str
            The attribute.

        Returns
        -------
        ndarray
            A read-only number for each row.

        Raises
        ------
        HierarchyError
            If a row has no such number.
        """
        column = self[name]
        if column.ndim > 1 or (column < 0).any():
            row = 0 if column.ndim > 1 else _first(column < 0)
            raise HierarchyError(
                f"{name!r} of {self.describe(row)} is {column[row]}; expected a number, 0 or more"
            )
        return column

    def partial(self, name: str, missing: float = np.nan) -> Floats:
        """Return an attribute that some rows may lack.

        Parameters
        ----------
        name : str
            The attribute.
        missing : float
            The value for the rows that lack it.

        Returns
        -------
        ndarray
            A number or vector for each row.

        Raises
        ------
        HierarchyError
            If no row has it, or a value is not made of finite numbers.
        """
        values: list[Any] = list(map(dict.get, self.data, repeat(name)))
        if values and all(value is None for value in values):
            known = ", ".join(map(str, self.data[0])) or "nothing"
            raise HierarchyError(f"{self.describe(0)} has no {name!r}; it has {known}")
        shape = self._shapes.get(name)
        return numbers(values, lambda row: f"{name!r} of {self.describe(row)}", shape, missing)

    def write(self, name: str, values: Array) -> None:
        """Store a value for each row in the graph.

        Parameters
        ----------
        name : str
            The attribute to write.
        values : ndarray
            A number or vector for each row.
        """
        plain = values.tolist() if values.ndim == 1 else np.array(values)
        for data, value in zip(self.data, plain, strict=True):
            data[name] = value
        self._columns.pop(name, None)

    def erase(self, names: Sequence[str]) -> None:
        """Remove attributes from every row, in the graph.

        Parameters
        ----------
        names : sequence of str
            The attributes. A row need not have them.
        """
        for name in names:
            self._columns.pop(name, None)
            for data in self.data:
                data.pop(name, None)


class Edges(Table):
    """Some edges among the rows of a table of nodes.

    Attributes
    ----------
    first, second : ndarray of int
        The rows of each edge's nodes. In a `Regions`, `first` < `second`, so those of an inclusion
        edge are the child and the parent.
    structure : str or None
        That of the hierarchy whose own edges they are. It is None for any other edges.
    """

    def __init__(
        self, nodes: Array, first: Ints, second: Ints, data: list[Attributes], structure: str | None
    ) -> None:
        name, shapes = nodes.item, EDGE_SHAPES if structure else None
        super().__init__(data, lambda k: f"edge {(name(first[k]), name(second[k]))}", shapes)
        self._nodes, self.first, self.second, self.structure = nodes, first, second, structure

    @classmethod
    def joined(cls, nodes: Array, parts: Sequence[Edges]) -> Edges:
        """Return several sets of edges as one."""
        ends = [np.stack([part.first, part.second]) for part in parts]
        first, second = np.hstack([np.empty((2, 0), np.int64), *ends])
        return cls(nodes, first, second, [edge for part in parts for edge in part.data], None)

    def among(self, chosen: Bools) -> Edges:
        """Return the edges whose rows are both chosen."""
        kept = np.flatnonzero(chosen[self.first] & chosen[self.second])
        data = subtable(self, kept).data
        return Edges(self._nodes, self.first[kept], self.second[kept], data, self.structure)

    def filled(self, weight: str) -> Table:
        """Count a missing weight as 1, as networkx does. A hierarchy's own edges need theirs."""
        if self.structure:
            return self
        return Table([{weight: data.get(weight, 1)} for data in self.data], self.describe)


def subtable(table: Table, rows: Ints) -> Table:
    """Return some rows of a table. Messages name them as before."""
    data = list(map(table.data.__getitem__, rows.tolist()))
    return Table(data, lambda row: table.describe(int(rows[row])), table._shapes)


def column_names(name: str, values: Floats) -> list[str]:
    """Name each entry of an attribute's vectors, or its one number."""
    return [f"{name}[{k}]" for k in range(values.shape[1])] if values.ndim > 1 else [name]


def feature_matrix(columns: Mapping[str, Floats], n_rows: int) -> tuple[Floats, list[str]]:
    """Put attributes side by side as float32, and name each column."""
    names = [each for name, values in columns.items() for each in column_names(name, values)]
    matrix = np.column_stack([np.empty((n_rows, 0), np.float32), *columns.values()])
    return matrix.astype(np.float32), names


def numbers(
    values: Sequence[Any],
    describe: Callable[[int], str],
    shape: Shape | None = None,
    missing: float = np.nan,
) -> Floats:
    """Stack finite numbers, or vectors of one length, or values of `shape`. None is missing."""
    if (given := _stacked(values, shape)) is not None:
        return as_scores(given)
    rows = [row for row, value in enumerate(values) if value is not None]
    if (given := _stacked([values[row] for row in rows], shape)) is not None:
        stacked = np.full((len(values), *given.shape[1:]), missing, np.float64)
        stacked[rows] = given
        return stacked
    if shape is None:  # the first value sets it
        first = finite_array(values[rows[0]])
        shape = () if first is None else first.shape[:1]
    row = next(row for row in rows if not has_shape(values[row], shape))
    raise misshapen(describe(row), values[row], shape)


def has_shape(value: Any, shape: Shape) -> bool:
    """Tell whether a value is finite numbers of this shape."""
    # Loops over nodes ask this for each value, so Python's own numbers get by without numpy.
    if type(value) in _PLAIN and -_LARGE < value < _LARGE:
        return not shape
    if type(value) is tuple and all(type(x) in _PLAIN and -_LARGE < x < _LARGE for x in value):
        return shape == (len(value),)
    array = finite_array(value)
    return array is not None and array.shape == shape


def misshapen(what: str, value: object, shape: Shape) -> HierarchyError:
    expected = f"a vector of {shape[0]} finite numbers" if shape else "a finite number"
    return HierarchyError(f"{what} is {value!r:.60}; expected {expected}")


def as_scores(values: Array) -> Floats:
    """Convert to float64, but for float32 vectors, which can be long."""
    is_kept = values.ndim > 1 and values.dtype == np.float32
    return values if is_kept else np.asarray(values, np.float64)


def _stacked(values: Sequence[Any], shape: Shape | None) -> Floats | None:
    given = finite_array(values)
    if given is None or not len(given):
        return given
    return given if (given.ndim <= 2 if shape is None else given.shape[1:] == shape) else None


def _first(flags: Bools) -> int:
    return int(np.argwhere(flags)[0, 0])
