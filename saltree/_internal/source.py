"""Telling two states of a package's code apart, which a version number does only for releases."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def source_digest(package: Path = Path(__file__).parents[1]) -> str:
    digest = hashlib.sha256()
    for path in sorted(package.rglob("*.py"), key=Path.as_posix):
        digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()
