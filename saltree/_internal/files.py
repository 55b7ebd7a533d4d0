"""Writing files so that a reader never sees half of one."""

import os
import tempfile
import uuid
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from saltree.errors import CueError, FormatError, OptionError, SaltreeError

PathLike = str | os.PathLike[str]

_PARTIAL = ".partial"


def write_file(path: PathLike, contents: bytes) -> None:
    """Write a hidden file beside `path`, which takes that name only once it is complete."""
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"{_partial_stem(target)}.{uuid.uuid4().hex}{_PARTIAL}")
    try:
        with partial.open("wb") as stream:
            stream.write(contents)
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(target)) from error
    finally:
        partial.unlink(missing_ok=True)


def remove_partial_files(targets: Iterable[Path]) -> None:
    """Remove what killed processes left of their writes to these paths."""
    stems = defaultdict(set)
    for target in targets:
        stems[target.parent].add(_partial_stem(target))
    for folder, own in stems.items():
        for path in folder.glob(f".*{_PARTIAL}"):
            if path.name.rsplit(".", 2)[0] in own:
                path.unlink(missing_ok=True)


def _partial_stem(target: Path) -> str:
    return f".{zlib.crc32(os.fsencode(target.name)):08x}"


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
        why = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise FormatError(f"{name} is damaged, or not a saltree {kind}: {why}") from error


def check_format(header: Any, expected: str, newest: int) -> None:
    if not isinstance(header, dict) or header.get("format") != expected:
        raise ValueError(f"its format is not {expected!r}")
    if header["version"] > newest:
        raise FormatError(
            f"it has format version {header['version']}, and this saltree reads up to {newest}; "
            "upgrade saltree"
        )


def cause(error: Exception) -> str:
    """Return an error's message, after the name of its file, or of its type if that is foreign."""
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, SaltreeError | OSError):
        return str(error)
    return f"{type(error).__name__}: {error}"
