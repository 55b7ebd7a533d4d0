"""Telling two states of saltree apart, which a version number does only for releases."""

import hashlib
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

# Git may change the line ends of these.
_TEXT = (".py", ".pyi", ".json", ".js", ".css", ".html", ".md", ".txt")
_LEFTOVERS = ("__pycache__", ".pyc", ".nbi", ".nbc", "~")


@cache
def source_digest(package: Path = Path(__file__).parents[1]) -> str:
    """Return a digest of the names and contents of a package's files: code, weights and all."""
    digest = hashlib.sha256()
    for name, path in _files(package):
        contents = path.read_bytes()
        if name.endswith(_TEXT):
            contents = contents.replace(b"\r\n", b"\n")
        digest.update(os.fsencode(f"{name}\0{len(contents)}\0"))
        digest.update(contents)
    return digest.hexdigest()


def _files(folder: Path, prefix: str = "") -> Iterator[tuple[str, Path]]:
    for path in sorted(folder.iterdir(), key=lambda each: each.name):
        if path.name.startswith(".") or path.name.endswith(_LEFTOVERS):
            continue
        if path.is_dir():
            yield from _files(path, f"{prefix}{path.name}/")
        elif path.is_file():
            yield prefix + path.name, path
