"""Each result carries a stamp of what it was made from, by which a later run knows it."""

import hashlib
import os
import zlib
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any, Protocol

from saltree._internal.files import write_file
from saltree._internal.types import Bytes
from saltree.errors import DatasetError
from saltree.image.write import encode_png
from saltree.io.archive import SUFFIX

_HEADER_SIZE, _CHUNK, _END = 33, b"tEXtsaltree\0", b"IEND\xaeB`\x82"
_DIGITS = 24
_FOLDER = ".saltree-stamps"


class Stamps(Protocol):
    def read(self, path: Path) -> str | None:
        """Return a file's stamp: empty if it is damaged, and None if it is not a result."""

    def write(self, path: Path, contents: Any, stamp: str) -> None: ...


class InPng:
    """The stamp is a text chunk, so it is written, copied and removed with its picture.

    A checksum of all other bytes follows it, since an editor may keep the chunk.
    """

    def read(self, path: Path) -> str | None:
        try:
            with path.open("rb") as stream:
                head, start = stream.read(_HEADER_SIZE), stream.read(4 + len(_CHUNK))
                if start[4:] != _CHUNK:
                    return None
                text = stream.read(int.from_bytes(start[:4]) + 4 - len(_CHUNK))
                rest = stream.read()[4:]
        except OSError:
            return None
        if not rest.endswith(_END):
            return ""
        stamp, _, checksum = text.decode("latin-1").rpartition(" ")
        return stamp if checksum == str(zlib.crc32(head + rest)) else None

    def write(self, path: Path, contents: Bytes, stamp: str) -> None:
        plain = encode_png(contents)
        chunk = _CHUNK + f"{stamp} {zlib.crc32(plain)}".encode()
        framed = (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
        write_file(path, plain[:_HEADER_SIZE] + framed + plain[_HEADER_SIZE:])


class InHiddenFolder:
    """The stamp is a file named by the result's name and contents, so an edited one has none."""

    def read(self, path: Path) -> str | None:
        try:
            return self._place(path, path.read_bytes()).read_text()
        except OSError:
            return None

    def write(self, path: Path, contents: bytes, stamp: str) -> None:
        new = self._place(path, contents)
        old = self._place(path, path.read_bytes()) if path.exists() else new
        write_file(new, stamp.encode())  # first, so that no kill leaves a result without one
        write_file(path, contents)
        if old != new:
            old.unlink(missing_ok=True)

    def _place(self, path: Path, contents: bytes) -> Path:
        return path.parent / _FOLDER / hashlib.sha256(os.fsencode(path.name) + contents).hexdigest()


def make_stamp(role: str, source_digest: str, rest: str) -> str:
    return f"{role} {source_digest[:_DIGITS]} {hashlib.sha256(rest.encode()).hexdigest()[:_DIGITS]}"


def stamp_of(path: Path) -> str | None:
    """Return the stamp of a picture or a saved graph."""
    stamps = InPng() if path.suffix == ".png" else InHiddenFolder()
    return stamps.read(path) if path.suffix in (".png", SUFFIX) else None


def without_own_results(paths: list[Path]) -> list[Path]:
    """Leave out the files that an earlier run made of others among them."""
    namesakes = defaultdict(list)
    for path in paths:
        for name in {path.stem, path.name}:
            namesakes[name].append(path)

    @cache
    def digests(name: str) -> set[str]:
        return {file_digest(each)[:_DIGITS] for each in namesakes[name] if each.is_file()}

    def is_own_result(path: Path) -> bool:
        stamp = stamp_of(path) if len(namesakes[path.stem]) > 1 else None
        return bool(stamp and digests(path.stem).intersection(stamp.split()[1:2]))

    return [path for path in paths if not is_own_result(path)]


def check_replaceable(stamps: Stamps, path: Path, role: str) -> None:
    """Refuse, unless nothing is there but an earlier result in this role, or a damaged one."""
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return
    stamp = stamps.read(path)
    if stamp is None:
        why = "which saltree did not write in such a run, or which has been changed since"
    elif stamp.partition(" ")[0] in ("", role):
        return
    else:
        why = f"which is a {stamp.partition(' ')[0]}"
    raise DatasetError(f"the {role} would replace {path}, {why}; write to another folder")


def file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
