"""The members of a saved graph's zip, and the tables of attributes that are packed into them.

A column is a JSON list that starts with its form. Where all values are numbers of one type, or
tuples or arrays of such, they go into one array, and the column names that member of the zip.
"""

import io
import math
import zipfile
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from itertools import chain, repeat
from operator import attrgetter
from typing import IO, Any, TypeVar

import numpy as np

from saltree._internal.types import Array, Ints
from saltree.io.values import encode_attribute

Attributes = dict[Any, Any]
Column = list[Any]
_Sized = TypeVar("_Sized", bound=Sized)

#: A file may unpack to so many times its size. Format 1 was deflated to no less than 1/230.
_MAX_EXPANSION = 256
_FASTEST, _SAMPLE_BYTES, _UNIX = 1, 2048, 3
#: Fewer values stay JSON, or rows with attributes of their own would each add members to the zip.
_FEWEST = 16
_npy_format: Any = np.lib.format  # it has no annotations


def write_zip(members: Mapping[str, bytes | Array]) -> bytes:
    """Return a zip that depends on nothing but its members. Arrays become .npy files."""
    contents = {name: v if isinstance(v, bytes) else _npy(v) for name, v in members.items()}
    deflated = _worth_deflating(contents)
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, data in contents.items():
            entry = zipfile.ZipInfo(name)  # with a fixed date
            entry.create_system = _UNIX
            method = zipfile.ZIP_DEFLATED if name in deflated else zipfile.ZIP_STORED
            archive.writestr(entry, data, method, _FASTEST)
    return stream.getvalue()


def _npy(array: Array) -> bytes:
    np.save(stream := io.BytesIO(), np.ascontiguousarray(array))
    return stream.getvalue()


def _worth_deflating(contents: Mapping[str, bytes]) -> list[str]:
    """Deflating photos and measured floats would take most of the time, and save little."""
    chosen = sorted(
        (name for name, data in contents.items() if _halves(data)),
        key=lambda name: -len(contents[name]),
    )
    total = sum(map(len, contents.values()))
    stored = total - sum(len(contents[name]) for name in chosen)
    while stored * _MAX_EXPANSION < total:  # else `Members` might refuse the file
        stored += len(contents[chosen.pop()])
    return chosen


def _halves(data: bytes) -> bool:
    """Tell from a few samples whether deflating would halve the size."""
    starts = range(len(data) // 8, len(data), max(len(data) // 4, _SAMPLE_BYTES))
    sample = b"".join(data[start : start + _SAMPLE_BYTES] for start in starts)
    return 2 * len(zlib.compress(sample, _FASTEST)) < len(sample)


class Members:
    """The members of a zip. Each can be read once, and no size that it states is trusted."""

    def __init__(self, stream: IO[bytes]) -> None:
        size = stream.seek(0, io.SEEK_END)
        self._archive = zipfile.ZipFile(stream)
        self._unread = {entry.filename: entry for entry in self._archive.infolist()}
        for name, entry in self._unread.items():
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError(f"{name} has an unknown compression")
            if entry.compress_size > size:
                raise ValueError(f"{name} is larger than the file")
        total = sum(entry.file_size for entry in self._unread.values())
        if total > _MAX_EXPANSION * size:
            raise ValueError(f"its {size:,} bytes claim to hold {total:,}")

    def read(self, name: str) -> bytes:
        entry = self._unread.pop(name)
        with self._archive.open(entry) as member:
            return member.read(entry.file_size)  # without a size, zipfile inflates all that comes

    def array(self, name: str) -> Array:
        """Read a .npy member. Unlike `numpy.load`, this allocates no more than the member holds."""
        member = io.BytesIO(data := self.read(name))
        _npy_format.read_magic(member)
        shape, _, dtype = _npy_format.read_array_header_1_0(member)
        if dtype.kind not in "biufc":
            raise ValueError(f"{name} is no array of numbers")
        if member.tell() + math.prod(shape) * dtype.itemsize != len(data):
            raise ValueError(f"{name} does not have the size that it states")
        return np.asarray(np.load(io.BytesIO(data)))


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
        groups = []
        for places in _places(group_of, len(numbers)):
            names, group = list(rows[places[0]]), []
            values = list(chain.from_iterable(map(dict.values, map(rows.__getitem__, places))))
            for k, name in enumerate(names):
                key = encode_attribute(name, "the name of an attribute", owner(places[0]))
                group.append([key, self.column(values[k :: len(names)], name, map(owner, places))])
            groups.append(group)
        return {"group": self.integers(group_of), "groups": groups}

    def column(self, values: list[Any], name: object, owners: Iterable[str]) -> Column:
        """Return the column of some values. `name` and `owners` are for error messages."""
        if len(values) >= _FEWEST and (column := self._uniform(values)):
            return column
        return ["json", list(map(encode_attribute, values, repeat(name), owners))]

    def integers(self, values: Ints) -> str:
        """Store integers in the smallest type that holds them, and return the member's name."""
        low, high = int(values.min(initial=0)), int(values.max(initial=0))
        return self._add(values.astype(np.min_scalar_type(min(low, -high - 1) if low else high)))

    def _add(self, array: Array) -> str:
        name = f"columns/{len(self.arrays)}.npy"
        self.arrays[name] = array
        return name

    def _uniform(self, values: list[Any], *, nested: bool = False) -> Column | None:
        """Return the column of values that fit one array, or else None."""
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
    group_of = _counted(read_indices(members, table["group"], len(groups)), n_rows)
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
            return _counted(values, count)
        case ["numbers" | "numpy" as form, str(name)]:
            array = _counted(members.array(name), count)
            if not array.size or (form == "numbers" and array.ndim > 1):
                raise ValueError(f"{name} has the shape {array.shape}")
            return list(array.tolist() if form == "numbers" else array)
        case ["texts", str(name), list(texts)]:
            codes = _counted(read_indices(members, name, len(texts)), count)
            return list(map(texts.__getitem__, codes.tolist()))
        case ["tuples" | "lists" as form, list(inner), int(length)] if length > 0 and count:
            entries = iter(read_column(members, inner, count * length))
            return list(
                map(tuple if form == "tuples" else list, zip(*[entries] * length, strict=True))
            )
    raise ValueError(f"it has a column of the unknown form {column!r:.40}")


def _counted(values: _Sized, expected: int) -> _Sized:
    if len(values) != expected:
        raise ValueError(f"a column has {len(values)} values in place of {expected}")
    return values
