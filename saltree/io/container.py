"""The zip of a saved graph. What it holds is never far larger than the file itself."""

import io
import math
import zipfile
import zlib
from collections.abc import Mapping
from typing import IO, Any

import numpy as np

from saltree._internal.types import Array

#: zlib's fastest level shrinks nothing by more than 230 times, so this admits all of format 1.
MAX_EXPANSION = 256
_LEVEL, _SAMPLE_BYTES, _UNIX = 1, 2048, 3
_format: Any = np.lib.format  # it has no annotations


def write_zip(members: Mapping[str, bytes | Array]) -> bytes:
    """Return a zip that depends on nothing but its members. Arrays become .npy files."""
    contents = {name: v if isinstance(v, bytes) else _npy(v) for name, v in members.items()}
    deflated = _worth_deflating(contents)
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, data in contents.items():
            entry = zipfile.ZipInfo(name)  # with a fixed date
            entry.create_system = _UNIX
            method = zipfile.ZIP_DEFLATED if name in deflated else zipfile.ZIP_STORED
            archive.writestr(entry, data, method, _LEVEL)
    return stream.getvalue()


def _npy(array: Array) -> bytes:
    array = np.ascontiguousarray(array)
    _format.write_array_header_1_0(
        header := io.BytesIO(), _format.header_data_from_array_1_0(array)
    )
    return b"".join([header.getvalue(), array.reshape(-1).view(np.uint8).data])


def _worth_deflating(contents: Mapping[str, bytes]) -> list[str]:
    """Deflating photos and measured floats would take most of the time, and save little."""
    chosen = sorted(
        (name for name, data in contents.items() if _halves(data)),
        key=lambda name: -len(contents[name]),
    )
    total = sum(map(len, contents.values()))
    stored = total - sum(len(contents[name]) for name in chosen)
    while stored * MAX_EXPANSION < total:  # so that the file loads, however well the rest shrinks
        stored += len(contents[chosen.pop()])
    return chosen


def _halves(data: bytes) -> bool:
    starts = range(len(data) // 8, len(data), max(len(data) // 4, _SAMPLE_BYTES))
    sample = b"".join(data[start : start + _SAMPLE_BYTES] for start in starts)
    return 2 * len(zlib.compress(sample, _LEVEL)) < len(sample)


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
        if total > MAX_EXPANSION * size:
            raise ValueError(f"its {size:,} bytes claim to hold {total:,}")

    def read(self, name: str) -> bytes:
        entry = self._unread.pop(name)
        with self._archive.open(entry) as member:
            return member.read(entry.file_size)  # without a size, zipfile inflates all that comes

    def array(self, name: str) -> Array:
        entry = self._unread.pop(name)
        with self._archive.open(entry) as member:
            if _format.read_magic(member) != (1, 0):
                raise ValueError(f"{name} has an unknown version")
            shape, _, dtype = _format.read_array_header_1_0(member)
            if dtype.kind not in "biufc" or min(shape, default=0) < 0:
                raise ValueError(f"{name} is no array of numbers")
            # An array that ends with its member also has its checksum tested.
            if member.tell() + math.prod(shape) * dtype.itemsize != entry.file_size:
                raise ValueError(f"{name} does not have the size that it states")
            member.seek(0)
            array: Array = _format.read_array(member, allow_pickle=False)
            return array
