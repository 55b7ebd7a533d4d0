"""Writing files so that a reader never sees half of one."""

import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from saltree.errors import CueError, FormatError, OptionError

PathLike = str | os.PathLike[str]


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """Open a hidden file beside `path`, which takes that name only once it is complete."""
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("w+b") as stream:
            yield stream
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def check_writable(path: Path, suffix: str) -> None:
    """Refuse an output before long work is done for it."""
    if path.suffix.lower() != suffix or path.is_dir():
        raise OptionError(f"the output must be a file whose name ends in {suffix}; got {path}")
    path.parent.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=path.parent).close()


@contextmanager
def reading(name: str, kind: str) -> Iterator[None]:
    """Turn whatever goes wrong while a file is decoded into an error that names the file."""
    try:
        yield
    except CueError:
        raise  # about the caller's cues, not the file
    except FormatError as error:
        raise FormatError(f"{name}: {error}") from error
    except Exception as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise FormatError(f"{name} is damaged, or not a saltree {kind}: {cause}") from error


def check_format(header: Any, expected: str, newest: int) -> None:
    if not isinstance(header, dict) or header.get("format") != expected:
        raise ValueError(f"its format is not {expected!r}")
    if header["version"] > newest:
        raise FormatError(
            f"it has format version {header['version']}, and this saltree reads up to {newest}; "
            "upgrade saltree"
        )
