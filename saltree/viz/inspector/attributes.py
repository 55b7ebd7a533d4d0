"""Attributes as columns that the page can list and color by."""

import math
import reprlib
from collections.abc import Sequence
from itertools import zip_longest
from numbers import Integral, Real
from typing import Any

import numpy as np

from saltree.graph import Regions
from saltree.graph.table import column_names

_DIGITS = 6
# A longer vector is a network's feature, which alone would outweigh the rest of the page.
_LONGEST_VECTOR, _KEPT_OF_LONGER = 64, 16
_LARGEST_INTEGER = 2**53  # that JavaScript holds exactly


def attributes(regions: Regions) -> list[dict[str, Any]]:
    """Return each node attribute with its columns: one, or one for each entry of its vectors."""
    return [
        attribute(str(name), [data.get(name) for data in regions.data])
        for name in regions.attributes()
    ]


def attribute(name: str, values: Sequence[Any]) -> dict[str, Any]:
    given = [value for value in values if value is not None]
    length = max(map(len, given), default=0) if all(map(_is_vector, given)) else 0
    if not length:
        return {"name": name, "length": None, "columns": [_column(name, values)]}
    kept = length if length <= _LONGEST_VECTOR else _KEPT_OF_LONGER
    rows = [() if value is None else _plain(value[:kept]) for value in values]
    names = column_names(name, np.empty((0, kept)))
    columns = list(map(_column, names, zip_longest(*rows)))
    return {"name": name, "length": length, "columns": columns}


def name_apart(groups: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Make the columns' names differ. A vector's "v[0]" yields to an attribute of that name."""
    taken = set()
    for group in sorted(groups, key=lambda group: group["columns"][0]["name"] != group["name"]):
        for column in group["columns"]:
            while column["name"] in taken:
                column["name"] += f" of {group['name']}"
            taken.add(column["name"])
    return groups


def listed(data: dict[Any, Any], *left_out: str) -> list[list[Any]]:
    """Return the names and values of one node or edge."""
    return [[str(name), _shown(value)] for name, value in data.items() if name not in left_out]


def extra_digits(low: float, high: float) -> int:
    """Return how many leading digits all values of a range share. So many more must be shown."""
    share = (high - low) / max(abs(low), abs(high)) if high > low else 1
    return int(-math.log10(min(share, 1)))


def _column(name: str, values: Sequence[Any]) -> dict[str, Any]:
    """A column of numbers has the ends of its range. Any other is one of categories."""
    if set(map(type, values)) != {float}:  # the usual case skips these slow checks
        values = list(map(_plain, values))
        if not all(value is None or _is_number(value) for value in values):
            return {"name": name, "values": [None if v is None else _text(v) for v in values]}
    finite = [value for value in values if value is not None and math.isfinite(value)]
    low, high = min(finite, default=0), max(finite, default=0)
    digits = _DIGITS + extra_digits(low, high)
    return {
        "name": name,
        "values": _rounded(values, digits),
        "range": _rounded([low, high], digits) if finite else None,
        "extraDigits": digits - _DIGITS,
    }


def _plain(value: Any) -> Any:
    """Turn numpy's values and tensors into Python's."""
    return value.tolist() if hasattr(value, "tolist") and np.ndim(value) <= 1 else value


def _is_number(value: Any) -> bool:
    if isinstance(value, int | Integral):
        return not isinstance(value, bool) and abs(int(value)) <= _LARGEST_INTEGER
    return isinstance(value, float | Real)


def _is_vector(value: Any) -> bool:
    if isinstance(value, tuple | list):
        return all(issubclass(kind, Real) for kind in set(map(type, value)))
    return getattr(value, "ndim", 0) == 1 and hasattr(value, "tolist")


def _rounded(values: Sequence[Any], digits: int = _DIGITS) -> list[int | float | str | None]:
    """Keep so many significant digits. JSON has no NaN or infinity, so those become text."""
    form = f"%.{digits}g"
    return [
        value
        if value is None or type(value) is int
        else (float(form % value) if math.isfinite(value) else str(value))
        for value in values
    ]


def _text(value: Any) -> str:
    return str(value) if isinstance(value, str | Real) else reprlib.repr(value)


def _shown(value: Any) -> Any:
    value = _plain(value)
    return _rounded([value])[0] if _is_number(value) else _text(value)
