"""Reading a graph's attributes into arrays, and saying why when that fails."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, repeat
from typing import Any

import networkx as nx
import numpy as np

from saltree._internal.types import Array, Bools, Floats
from saltree.errors import HierarchyError
from saltree.graph.arrays.labels import Labels
from saltree.graph.raster import WorkingPicture
from saltree.graph.schema import STRUCTURES, Shape

_PLAIN_NUMBERS, _LARGE = frozenset((int, float)), 2.0**63


class Table:
    """The attribute dicts of some nodes or edges. Indexing gives one attribute as an array."""

    def __init__(
        self,
        data: list[dict[str, Any]] | Callable[[], list[dict[str, Any]]],
        describe: Callable[[int], str],
        shapes: Mapping[str, Shape] | None = None,
    ) -> None:
        self._data = data
        self.describe = describe
        self._shapes = shapes or {}
        self._columns: dict[str, Floats] = {}

    @cached_property
    def data(self) -> list[dict[str, Any]]:
        """The attributes of each row, as the graph holds them."""
        return self._data() if callable(self._data) else self._data

    def __len__(self) -> int:
        return len(self.data)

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

    def partial(self, name: str) -> Floats:
        """Return an attribute that some rows may lack.

        Parameters
        ----------
        name : str
            The attribute.

        Returns
        -------
        ndarray
            A number or vector for each row, with NaN in those that lack it.

        Raises
        ------
        HierarchyError
            If no row has it, or a value is not made of finite numbers.
        """
        values: list[Any] = list(map(dict.get, self.data, repeat(name)))
        if values and all(value is None for value in values):
            known = ", ".join(map(str, self.data[0])) or "nothing"
            raise HierarchyError(f"{self.describe(0)} has no {name!r}; it has {known}")
        return numbers(
            values, lambda row: f"{name!r} of {self.describe(row)}", self._shapes.get(name)
        )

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


def column_names(name: str, values: Floats) -> list[str]:
    """Name each entry of an attribute's vectors, or its one number."""
    return [f"{name}[{k}]" for k in range(values.shape[1])] if values.ndim > 1 else [name]


def numbers(
    values: Sequence[Any], describe: Callable[[int], str], shape: Shape | None = None
) -> Floats:
    """Stack finite numbers, or vectors of one length, or values of `shape`. None becomes NaN."""
    given = _stacked(values, shape)
    if given is not None:
        return as_scores(given)
    rows = [row for row, value in enumerate(values) if value is not None]
    given = _stacked([values[row] for row in rows], shape)
    if given is None:
        if shape is None:  # the first value sets it
            first = _finite(values[rows[0]])
            shape = () if first is None else first.shape[:1]
        row = next(row for row in rows if not has_shape(values[row], shape))
        raise misshapen(describe(row), values[row], shape)
    stacked = np.full((len(values), *given.shape[1:]), np.nan)
    stacked[rows] = given
    return stacked


def has_shape(value: Any, shape: Shape) -> bool:
    """Tell whether a value is finite numbers of this shape."""
    parts = value if shape and type(value) is tuple else (value,)
    if _PLAIN_NUMBERS.issuperset(map(type, parts)) and all(-_LARGE < x < _LARGE for x in parts):
        return shape == ((len(parts),) if parts is value else ())  # much quicker than numpy
    array = _finite(value)
    return array is not None and array.shape == shape


def misshapen(what: str, value: object, shape: Shape) -> HierarchyError:
    expected = f"a vector of {shape[0]} finite numbers" if shape else "a finite number"
    return HierarchyError(f"{what} is {value!r:.60}; expected {expected}")


def _stacked(values: Sequence[Any], shape: Shape | None) -> Floats | None:
    given = _finite(values)
    if given is None or not len(given):
        return given
    return given if (given.ndim <= 2 if shape is None else given.shape[1:] == shape) else None


def as_scores(values: Array) -> Floats:
    """Convert to float64, but for float32 vectors, which can be long."""
    return (
        values if values.ndim > 1 and values.dtype == np.float32 else np.asarray(values, np.float64)
    )


def _finite(values: object) -> Floats | None:
    try:
        array = np.asarray(values)
    except (ValueError, TypeError):  # ragged, or no array at all
        return None
    return array if array.dtype.kind in "biuf" and np.isfinite(array).all() else None


def _first(flags: Bools) -> int:
    return int(np.argwhere(flags)[0, 0])


def read_bulk(h: nx.Graph) -> tuple[str, WorkingPicture, Labels]:
    """Return a hierarchy's structure, picture and labels."""
    if not isinstance(h, nx.Graph) or h.is_directed() or h.is_multigraph():
        hint = "; saltree.bpt builds one, and saltree.saliency runs a model on a picture"
        is_picture = isinstance(h, np.ndarray | str)
        raise HierarchyError(f"expected a Hierarchy; got {type(h).__name__}{hint * is_picture}")
    structure, picture, labels = (h.graph.get(key) for key in ("structure", "picture", "labels"))
    if not (
        structure in STRUCTURES
        and isinstance(picture, WorkingPicture)
        and isinstance(labels, Labels)
    ):
        raise HierarchyError(
            "this graph is not a hierarchy: h.graph lacks its structure, picture or labels"
        )
    return structure, picture, labels
