"""Attributes as the cells of a frame, and the edits that changed cells stand for."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from typing import Any

import numpy as np

from saltree.errors import FormatError
from saltree.io.columns import Row, flatten, restore

#: The new attributes of a node or an edge, and the names of those that it loses.
Edit = tuple[Row, list[str]]


def owner_of(key: tuple[Hashable, ...]) -> str:
    return f"node {key[0]!r}" if len(key) == 1 else f"edge {key}"


def to_cells(data: Sequence[Row], keys: Collection[Any], reserved: Collection[str]) -> list[Row]:
    """Flatten attributes. Vectors of float32, such as a network's features, get columns too."""
    widened = [
        {n: v.astype(np.float64) if _is_float32(v) else v for n, v in row.items() if v is not None}
        for row in data
    ]
    return flatten(widened, list(map(owner_of, keys)), reserved)


def _is_float32(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype == np.float32


def find_edits(data: list[Row], rows: dict[Any, Row], reserved: Collection[str]) -> list[Edit]:
    """Find what the frame changes. Other values are not written, and so keep their types."""
    columns = _by_attribute(next(iter(rows.values()), ()))
    held = to_cells([{n: own[n] for n in columns if n in own} for own in data], rows, reserved)
    known = _by_attribute({column for row in held for column in row})
    for name, given in columns.items():
        # Some entries of a vector are completed from the graph; any other form replaces it.
        columns[name] = known[name] if set(given) <= set(known[name]) else given
        whole = restore(dict.fromkeys(columns[name], "0"))
        is_single = len(columns[name]) == 1 and isinstance(whole[name], str | int)
        if not is_single and set(flatten([whole], [""], ())[0]) != set(columns[name]):
            raise FormatError(f"the columns {sorted(given)} do not make one whole {name!r}")

    edits = []
    for own, before, (key, cells) in zip(data, held, rows.items(), strict=True):
        edit: Edit = {}, []
        for name, parts in columns.items():
            after = {part: cells.get(part, before.get(part)) for part in parts}
            if all(part in before and _same(after[part], before[part]) for part in parts):
                continue
            if all(cell is None for cell in after.values()):
                edit[1].extend([] if own.get(name) is None else [name])
            else:
                edit[0][name] = _value(name, after, own.get(name), owner_of(key))
        edits.append(edit)
    return edits


def _by_attribute(columns: Collection[str]) -> defaultdict[str, list[str]]:
    grouped = defaultdict(list)
    for column in columns:
        (name,) = restore({column: "0"})  # any kind of column can hold this cell
        grouped[name].append(column)
    return grouped


def _same(cell: Any, held: Any) -> bool:
    if cell is None:
        return bool(held != held)  # a NaN in the graph is an empty cell in the frame
    return type(cell) is type(held) and bool(cell == held)


def _value(name: str, cells: Row, old: Any, owner: str) -> Any:
    if any(cell is None for cell in cells.values()):
        raise FormatError(f"{name!r} of {owner} has an empty cell beside full ones")
    try:
        value = restore(cells)[name]
    except (KeyError, TypeError, ValueError) as error:
        raise FormatError(f"the frame's {name!r} of {owner} cannot be read: {error}") from None
    return value.astype(np.float32) if _is_float32(old) and isinstance(value, np.ndarray) else value
