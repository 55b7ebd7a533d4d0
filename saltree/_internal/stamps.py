"""The stamp by which saltree knows a file that it wrote, and that nobody has changed since.

PNG, zip, JSON, XML and HTML files hold their own stamp. It ends in a checksum of the rest of the
file, since an editor may keep the stamp. Any other file has its stamp in a hidden folder beside it,
under a digest of its name and contents.
"""

import hashlib
import os
import re
import zlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from saltree._internal.files import file_digest, write_atomically

_FOLDER = ".saltree-stamps"
_DIGITS, _PLACE_DIGITS = 24, 8
_PNG, _PNG_HEADER_SIZE, _PNG_CHUNK, _PNG_END = b"\x89PNG", 33, b"tEXtsaltree\0", b"IEND\xaeB`\x82"
# By a file's first byte: its plain ending, and the ending with a stamp in the place of the %s.
_ENDINGS = {
    b"P": (b"\0\0", b"\x80\0saltree %-120s"),  # the comment of a zip, after its length
    b"{": (b"}", b', "saltree": "%s"}\n'),
    b"<": (b">", b">\n<!-- saltree %s -->\n"),
}


@dataclass(frozen=True)
class Stamp:
    """What a file is and, if a command or folder run made it, what it was made from."""

    #: Such as "map", "cutout", "graph" or "model".
    kind: str
    #: A digest of the picture. It is empty if a function of the library wrote the file.
    picture: str = ""
    #: A digest of all that the result depends on.
    fingerprint: str = ""
    #: A digest of the path from the result to its input.
    place: str = ""
    #: What a later run reports of the result without making it again.
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join(
            [self.kind, self.picture, self.fingerprint, self.place, *self.notes]
        ).strip()

    @classmethod
    def parse(cls, text: str) -> Self:
        kind, picture, fingerprint, place, *notes = [*text.split(), "", "", "", ""]
        return cls(kind, picture, fingerprint, place, tuple(filter(None, notes)))


@dataclass(frozen=True)
class Origin:
    """The input of a command, which stamps know by its contents and by where it lies."""

    source: Path

    @cached_property
    def digests(self) -> list[str]:
        """That of the picture, if this is a graph that a command made of one; then its own.

        A folder has none, and is known only by where it lies.
        """
        if not self.source.is_file():
            return []
        stamp = read_stamp(self.source)
        picture = [stamp.picture] if stamp and stamp.kind == "graph" and stamp.picture else []
        return [*picture, file_digest(self.source)[:_DIGITS]]

    def stamp(self, output: Path, kind: str, options: str = "") -> Stamp:
        digests = self.digests or ["-"]
        fingerprint = hashlib.sha256((digests[-1] + options).encode()).hexdigest()
        return Stamp(kind, digests[0], fingerprint[:_DIGITS], self._place(output))

    def has_made(self, output: Path, stamp: Stamp) -> bool:
        """Whether a result is of this input, which may since have been edited, or moved."""
        return stamp.place == self._place(output) or stamp.picture in self.digests

    def _place(self, output: Path) -> str:
        # Relative, so that both can move together; a digest, since results are shared.
        source, folder = self.source.resolve(), output.parent.resolve()
        way = Path(os.path.relpath(source, folder)) if source.drive == folder.drive else source
        return hashlib.sha256(os.fsencode(way.as_posix())).hexdigest()[:_PLACE_DIGITS]


def read_stamp(path: Path) -> Stamp | None:
    """Return None unless saltree wrote the file, and it is unchanged."""
    with suppress(OSError):
        text, plain = _split(path)
        stamp, _, checksum = text.strip().rpartition(" ")
        if checksum == str(zlib.crc32(plain)):
            return Stamp.parse(stamp)
        if beside := _stamp_beside(path):
            return Stamp.parse(beside.read_text("latin-1"))
    return None


def write_stamped(path: Path, contents: bytes, stamp: Stamp, *, beside: bool = False) -> None:
    """Write a file whose place has been checked. With `beside`, its contents stay as they are."""
    old, new = _stamp_beside(path), None
    stamped = None if beside else _join(contents, stamp)
    if stamped is None:
        new = _name_beside(path, contents)
        with suppress(PermissionError):  # in a shared folder, another user may own the hidden one
            write_atomically(new, str(stamp).encode())  # first, so no kill leaves a file unstamped
    write_atomically(path, stamped or contents)
    if old and old != new:
        old.unlink(missing_ok=True)


def restamp(path: Path, stamp: Stamp) -> None:
    """Give a file that saltree wrote another stamp."""
    write_stamped(path, _split(path)[1] or path.read_bytes(), stamp)


def is_cut_off(path: Path) -> bool:
    """Whether this is a PNG of saltree's that lacks its end, as after an interrupted copy."""
    plain = _split(path)[1]
    return plain.startswith(_PNG) and _PNG_END not in plain


def _join(contents: bytes, stamp: Stamp) -> bytes | None:
    """Return the contents with the stamp in them, if their format has a place for it."""
    if contents.startswith(_PNG):
        chunk = _PNG_CHUNK + f"{stamp} {zlib.crc32(contents)}".encode()
        framed = (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
        return contents[:_PNG_HEADER_SIZE] + framed + contents[_PNG_HEADER_SIZE:]
    plain = contents.rstrip()
    ending, stamped_ending = _ENDINGS.get(plain[:1], (None, b""))
    if ending is None or not plain.endswith(ending):
        return None
    return plain.removesuffix(ending) + stamped_ending % f"{stamp} {zlib.crc32(plain)}".encode()


def _split(path: Path) -> tuple[str, bytes]:
    """Return the stamp's text and the file without it. Both are empty if it holds no stamp."""
    with path.open("rb") as stream:
        header, start = stream.read(_PNG_HEADER_SIZE), stream.read(4 + len(_PNG_CHUNK))
        if start[4:] == _PNG_CHUNK:
            text = stream.read(max(0, int.from_bytes(start[:4]) + 4 - len(_PNG_CHUNK)))
            return text.decode("latin-1"), header + stream.read()[4:]
        if header[:1] not in _ENDINGS:
            return "", b""
        ending, stamped_ending = _ENDINGS[header[:1]]
        before, after = re.split(rb"%[-\d]*s", stamped_ending)
        stream.seek(0)
        body, found, rest = stream.read().rpartition(before)
        return (rest.removesuffix(after).decode("latin-1"), body + ending) if found else ("", b"")


def _stamp_beside(path: Path) -> Path | None:
    if not ((path.parent / _FOLDER).is_dir() and path.is_file()):
        return None
    name = _name_beside(path, path.read_bytes())
    return name if name.exists() else None


def _name_beside(path: Path, contents: bytes) -> Path:
    return path.parent / _FOLDER / hashlib.sha256(os.fsencode(path.name) + contents).hexdigest()
