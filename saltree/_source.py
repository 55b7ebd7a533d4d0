"""Telling two states of saltree's code apart, which a version number does only for releases."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def source_digest() -> str:
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.rglob("*.py"), key=Path.as_posix):
        digest.update(path.read_text("utf-8").encode())  # as text, for any line endings
    return digest.hexdigest()
