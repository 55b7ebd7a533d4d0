"""Each result carries a stamp of what it was made from, by which a later run knows it."""

import hashlib
import os
from pathlib import Path
from typing import Any, Protocol

from PIL.PngImagePlugin import PngImageFile

from saltree._files import write_file
from saltree._types import Bytes
from saltree.image.write import encode_png

_KEY = "saltree"
_FOLDER = ".saltree-stamps"


class Stamps(Protocol):
    def read(self, path: Path) -> str | None:
        """Return a file's stamp: empty if it is damaged, and None if it is not a result."""

    def write(self, path: Path, contents: Any, stamp: str) -> None: ...


class InPng:
    """The stamp is a text chunk, so it is written, copied and removed with its picture."""

    def read(self, path: Path) -> str | None:
        stamp = None
        try:
            with PngImageFile(os.fspath(path)) as picture:
                stamp = picture.info.get(_KEY)
                picture.verify()
        except (OSError, SyntaxError, ValueError):
            return None if stamp is None else ""
        return None if stamp is None else str(stamp)

    def write(self, path: Path, contents: Bytes, stamp: str) -> None:
        write_file(path, encode_png(contents, **{_KEY: stamp}))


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


def file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
