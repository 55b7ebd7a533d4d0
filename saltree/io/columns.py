"""Attributes as columns of plain values, for formats that hold nothing else.

A column's name tells how to get the attribute back: ``lab(0)`` is an entry of a tuple,
``feature[0]`` an entry of an array, and ``note:json`` holds text in the encoding of `values`.
"""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from saltree.errors import FormatError
from saltree.io.values import decode, encode_attribute

_ENTRY = re.compile(r"(.*)(?:\((\d+)\)|\[(\d+)\])", re.S)
_JSON = ":json"

Row = dict[str, Any]


def flatten(rows: Sequence[Row], owners: Sequence[str], reserved: Collection[str]) -> list[Row]:
    """Return rows whose columns each hold one type: bool, int, float or str.

    `reserved` names mean something to the format, so attributes of those names become JSON.
    """
    columns: dict[Any, dict[int, Any]] = defaultdict(dict)
    for row, data in enumerate(rows):
        for name, value in data.items():
            columns[name][row] = (
                value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value
            )
    flat: list[Row] = [{} for _ in rows]
    for name, values in columns.items():
        if not isinstance(name, str) or not name.isprintable() or "\\" in name:
            raise FormatError(
                f"cannot export the attribute {name!r} of {owners[next(iter(values))]}: "
                "a name must be printable text without a backslash"
            )
        is_free = (
            name
            and name not in reserved
            and not name.endswith(_JSON)
            and not _ENTRY.fullmatch(name)
        )
        parts = _plain_columns(name, list(values.values())) if is_free else None
        if parts is None:
            encoded = (encode_attribute(value, name, owners[row]) for row, value in values.items())
            parts = {name + _JSON: list(map(json.dumps, encoded))}
        for column, entries in parts.items():
            for row, entry in zip(values, entries, strict=True):
                flat[row][column] = entry
    return flat


def _plain_columns(name: str, values: list[Any]) -> dict[str, list[Any]] | None:
    kinds = set(map(type, values))
    if kinds == {tuple}:
        pattern = "{}({})"
    elif kinds == {np.ndarray} and all(v.ndim == 1 and v.dtype == np.float64 for v in values):
        pattern, values = "{}[{}]", [value.tolist() for value in values]
    else:
        plain = _plain(values)
        return None if plain is None else {name: plain}
    if len(set(map(len, values))) > 1 or not values[0]:
        return None
    parts = {
        pattern.format(name, k): _plain(list(each))
        for k, each in enumerate(zip(*values, strict=True))
    }
    return None if None in parts.values() else parts  # type: ignore[return-value]


def _plain(values: list[Any]) -> list[Any] | None:
    """Return the values in one type that every format keeps, or None."""
    kinds = set(map(type, values))
    if kinds == {str}:
        is_safe = all(v and v.isprintable() and v == v.strip() and "\\" not in v for v in values)
        return values if is_safe else None
    if kinds == {bool}:
        return values
    if not kinds <= {int, float, np.float64} or any(
        type(v) is int and abs(v) > 2**53 for v in values
    ):
        return None
    return values if kinds == {int} else list(map(float, values))


def restore(row: Row) -> Row:
    """Undo `flatten` for one row."""
    data: Row = {}
    vectors: dict[tuple[str, bool], dict[int, Any]] = defaultdict(dict)
    for name, value in row.items():
        if name.endswith(_JSON):
            data[name.removesuffix(_JSON)] = decode(value)
        elif entry := _ENTRY.fullmatch(name):
            vectors[entry[1], entry[2] is not None][int(entry[2] or entry[3])] = value
        else:
            data[name] = value
    for (name, is_tuple), entries in vectors.items():
        ordered = [entries[k] for k in sorted(entries)]
        data[name] = tuple(ordered) if is_tuple else np.array(ordered, np.float64)
    return data
