"""Each result carries a stamp of what it was made from, by which a later run knows it.

A stamp is the result's role and three digests: of its picture, of everything that it was made
from, and of the way from the result to its input. The last can be missing, and all three are
in a result that has no input file. A last word marks a result in which nothing was found.
"""

import hashlib
import os
import zlib
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Protocol

from saltree._internal.files import file_digest, write_atomically
from saltree._internal.replacing import check_unnamed
from saltree.io.archive import SUFFIX

_HEADER_SIZE, _CHUNK, _END = 33, b"tEXtsaltree\0", b"IEND\xaeB`\x82"
_DIGITS, _PLACE_DIGITS = 24, 8
_FOLDER = ".saltree-stamps"
#: What the stamp ends in if nothing was found, so that a later run can tell without decoding.
EMPTY = " empty"


class Stamps(Protocol):
    def read(self, path: Path) -> str | None:
        """Return a file's stamp: empty if it is damaged, and None if it is not a result."""

    def write(self, path: Path, contents: bytes, stamp: str) -> None:
        """Write a result whose place has been checked."""

    def restamp(self, path: Path, stamp: str) -> None:
        """Give a result another stamp."""


class InPng:
    """The stamp is a text chunk, so it is written, copied and removed with its picture.

    A checksum of all other bytes follows it, since an editor may keep the chunk.
    """

    def read(self, path: Path) -> str | None:
        try:
            text, plain = self._split(path)
        except OSError:
            return None
        if not plain.endswith(_END):
            return "" if plain else None
        stamp, _, checksum = text.rpartition(" ")
        return stamp if checksum == str(zlib.crc32(plain)) else None

    def write(self, path: Path, contents: bytes, stamp: str) -> None:
        chunk = _CHUNK + f"{stamp} {zlib.crc32(contents)}".encode()
        framed = (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
        write_atomically(path, contents[:_HEADER_SIZE] + framed + contents[_HEADER_SIZE:])

    def restamp(self, path: Path, stamp: str) -> None:
        self.write(path, self._split(path)[1], stamp)

    def _split(self, path: Path) -> tuple[str, bytes]:
        """Return the chunk's text and the file without the chunk; both empty if there is none."""
        with path.open("rb") as stream:
            head, start = stream.read(_HEADER_SIZE), stream.read(4 + len(_CHUNK))
            if start[4:] != _CHUNK:
                return "", b""
            text = stream.read(max(0, int.from_bytes(start[:4]) + 4 - len(_CHUNK)))
            return text.decode("latin-1"), head + stream.read()[4:]


class InHiddenFolder:
    """The stamp is a file named by the result's name and contents, so an edited one has none."""

    def read(self, path: Path) -> str | None:
        if not (path.parent / _FOLDER).is_dir():
            return None
        try:
            return self._place(path, path.read_bytes()).read_text("latin-1")
        except OSError:
            return None

    def write(self, path: Path, contents: bytes, stamp: str) -> None:
        new = self._place(path, contents)
        old = self._place(path, path.read_bytes()) if path.exists() else new
        write_atomically(new, stamp.encode())  # first, so that no kill leaves a result without one
        write_atomically(path, contents)
        if old != new:
            old.unlink(missing_ok=True)

    def restamp(self, path: Path, stamp: str) -> None:
        write_atomically(self._place(path, path.read_bytes()), stamp.encode())

    def _place(self, path: Path, contents: bytes) -> Path:
        return path.parent / _FOLDER / hashlib.sha256(os.fsencode(path.name) + contents).hexdigest()


@dataclass(frozen=True)
class Origin:
    """An input file, as stamps know it: by its contents, or by where it lies."""

    source: Path

    @cached_property
    def digests(self) -> list[str]:
        """That of the picture, if this is a graph that saltree made of one; then its own."""
        stamp = stamp_of(self.source) if self.source.suffix == SUFFIX else None
        return [*(stamp or "").split()[1:2], file_digest(self.source)[:_DIGITS]]

    def stamp(self, output: Path, role: str, options: str) -> str:
        everything = hashlib.sha256((self.digests[-1] + options).encode()).hexdigest()
        return f"{role} {self.digests[0]} {everything[:_DIGITS]} {self._place(output)}"

    def has_made(self, output: Path, stamp: str) -> bool:
        """Whether a result is of this picture, which may since have been edited, or moved."""
        fields = stamp.split()
        return self._place(output) in fields[3:] or any(d in fields[1:2] for d in self.digests)

    def _place(self, output: Path) -> str:
        # Relative, so that both can move together; a digest, since results are shared.
        source, folder = self.source.resolve(), output.parent.resolve()
        way = Path(os.path.relpath(source, folder)) if source.drive == folder.drive else source
        return hashlib.sha256(os.fsencode(way.as_posix())).hexdigest()[:_PLACE_DIGITS]


def is_up_to_date(found: str | None, wanted: str) -> bool:
    """Whether two stamps agree in all but the place of the input."""
    return found is not None and found.split()[:3] == wanted.split()[:3]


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
    origin = cache(Origin)

    def is_own_result(path: Path) -> bool:
        others = [each for each in namesakes[path.stem] if each != path]
        stamp = stamp_of(path) if others else None
        if not stamp:
            return False
        # Two graphs of one picture are not made of each other.
        sources = (each for each in others if not path.suffix == each.suffix == SUFFIX)
        return any(each.is_file() and origin(each).has_made(path, stamp) for each in sources)

    return [path for path in paths if not is_own_result(path)]


def check_replaceable(
    stamps: Stamps,
    path: Path,
    role: str,
    overwrite: bool | None = None,
    origin: Origin | None = None,
) -> None:
    """Refuse a result that the rule forbids. With an `origin`, only that picture's is replaced."""

    def is_same_picture(stamp: str) -> bool:
        # A missing input replaces nothing, and fails by its own name.
        return origin is None or not origin.source.is_file() or origin.has_made(path, stamp)

    check_unnamed(path, role, stamps.read, overwrite, is_same_picture)
