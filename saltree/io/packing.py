"""Attribute dicts as columns and back, with the exact type and order of everything.

A column is a JSON list that starts with its form. Where all values are numbers of one type, or
tuples or arrays of such, they go into one array, and the column names that member of the zip.
"""

from collections.abc import Callable, Sequence
from itertools import chain, repeat
from operator import attrgetter
from typing import Any

import numpy as np

from saltree._internal.types import Array, Ints
from saltree.errors import FormatError
from saltree.io.container import Members
from saltree.io.values import encode, encode_attribute

Attributes = dict[Any, Any]
Column = list[Any]

# Fewer values than this are quicker as JSON than as a member of their own.
_FEWEST = 16
_SEQUENCES: dict[str, Any] = {"tuples": tuple, "lists": list}


class Packer:
    """Makes columns and tables, and collects the arrays that they name."""

    def __init__(self) -> None:
        self.arrays: dict[str, Array] = {}

    def table(self, rows: list[Attributes], owner: Callable[[int], str]) -> dict[str, Any]:
        """Group the rows by their attribute names, and give each group a column for each name."""
        layouts: list[Any] = list(map(tuple, rows))
        if not set(map(type, chain.from_iterable(layouts))) <= {str}:
            layouts = list(map(repr, layouts))  # 1, 1.0 and True are equal, but not the same name
        numbers = {layout: number for number, layout in enumerate(dict.fromkeys(layouts))}
        group_of = np.fromiter(map(numbers.__getitem__, layouts), np.int64, len(rows))
        groups = [self._group(rows, places, owner) for places in _places(group_of, len(numbers))]
        return {"group": self.integers(group_of), "groups": groups}

    def _group(
        self, rows: list[Attributes], places: list[int], owner: Callable[[int], str]
    ) -> list[Any]:
        names = list(rows[places[0]])
        values = list(chain.from_iterable(map(dict.values, map(rows.__getitem__, places))))
        return [
            [
                encode_attribute(name, "the name of an attribute", owner(places[0])),
                self.column(values[k :: len(names)], name, lambda row: owner(places[row])),
            ]
            for k, name in enumerate(names)
        ]

    def column(self, values: list[Any], name: object, owner: Callable[[int], str]) -> Column:
        """Return the column of some values. `name` and `owner` place one that cannot be stored."""
        if len(values) >= _FEWEST and (column := self._uniform(values)):
            return column
        try:
            return ["json", list(map(encode, values))]
        except (FormatError, RecursionError):
            return ["json", [encode_attribute(v, name, owner(k)) for k, v in enumerate(values)]]

    def integers(self, values: Ints) -> str:
        """Store integers in the smallest type that holds them, and return the member's name."""
        low, high = int(values.min(initial=0)), int(values.max(initial=0))
        return self._add(values.astype(np.min_scalar_type(min(low, -high - 1) if low else high)))

    def _add(self, array: Array) -> str:
        name = f"columns/{len(self.arrays)}.npy"
        self.arrays[name] = array
        return name

    def _uniform(self, values: list[Any], *, nested: bool = False) -> Column | None:
        kind = _shared(type, values)
        if kind in (float, bool):
            return ["numbers", self._add(np.fromiter(values, kind, len(values)))]
        if kind is int:
            try:
                return ["numbers", self.integers(np.fromiter(values, np.int64, len(values)))]
            except OverflowError:
                return None
        if kind is str:
            codes = {text: code for code, text in enumerate(dict.fromkeys(values))}
            coded = np.fromiter(map(codes.__getitem__, values), np.int64, len(values))
            return ["texts", self.integers(coded), list(codes)]
        if kind in (tuple, list) and not nested and (length := _shared(len, values)):
            entries = self._uniform(list(chain.from_iterable(values)), nested=True)
            return entries and [f"{kind.__name__}s", entries, length]
        is_arrays = kind is np.ndarray and _shared(attrgetter("shape"), values) and values[0].size
        if is_arrays or (kind and issubclass(kind, np.generic)):
            dtype = _shared(attrgetter("dtype"), values)
            if dtype is not None and dtype.kind in "biufc":
                return ["numpy", self._add(np.array(values, dtype))]
        return None


def _shared(feature: Callable[[Any], Any], values: list[Any]) -> Any:
    """Return what all values have in common, or None if they differ."""
    found = set(map(feature, values))
    return found.pop() if len(found) == 1 else None


def _places(group_of: Ints, n_groups: int) -> list[list[int]]:
    """Return the rows of each group."""
    order = group_of.argsort(kind="stable")
    bounds = group_of[order].searchsorted(np.arange(n_groups + 1)).tolist()
    return [order[bounds[k] : bounds[k + 1]].tolist() for k in range(n_groups)]


def read_indices(members: Members, name: str, limit: int) -> Ints:
    """Read an array of places in a list of `limit` items."""
    array = members.array(name)
    if array.ndim != 1 or array.dtype.kind not in "iu" or ((array < 0) | (array >= limit)).any():
        raise ValueError(f"{name} points to what is not there")
    return array


def read_table(members: Members, table: dict[str, Any], n_rows: int) -> list[Attributes]:
    """Undo `Packer.table`."""
    groups = table["groups"]
    group_of = read_indices(members, table["group"], len(groups))
    _check_count(len(group_of), n_rows)
    rows = np.empty(n_rows, object)
    for group, places in zip(groups, _places(group_of, len(groups)), strict=True):
        columns = {name: read_column(members, column, len(places)) for name, column in group}
        # Copies of one dict are filled three times as fast as new ones are built.
        filled = list(map(dict.copy, repeat(dict.fromkeys(columns), len(places))))
        for name, values in columns.items():
            for data, value in zip(filled, values, strict=True):
                data[name] = value
        rows[places] = np.fromiter(filled, object, len(filled))
    return list(rows.tolist())


def read_column(members: Members, column: Column, count: int) -> Sequence[Any]:
    """Undo `Packer.column`, for so many values."""
    match column:
        case ["json", list(values)]:
            _check_count(len(values), count)
            return values
        case ["numbers" | "numpy" as form, str(name)]:
            array = members.array(name)
            _check_count(len(array), count)
            if not array.size or (form == "numbers" and array.ndim > 1):
                raise ValueError(f"{name} has the shape {array.shape}")
            return list(array.tolist() if form == "numbers" else array)
        case ["texts", str(name), list(texts)]:
            codes = read_indices(members, name, len(texts))
            _check_count(len(codes), count)
            return list(map(texts.__getitem__, codes.tolist()))
        case ["tuples" | "lists" as form, list(inner), int(length)] if length > 0 and count:
            entries = iter(read_column(members, inner, count * length))
            return list(map(_SEQUENCES[form], zip(*[entries] * length, strict=True)))
    raise ValueError(f"it has a column of the unknown form {column!r:.40}")


def _check_count(found: int, expected: int) -> None:
    if found != expected:
        raise ValueError(f"a column has {found} values in place of {expected}")
