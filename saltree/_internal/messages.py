"""The wording of errors that several parts raise."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from saltree.errors import CueError, FormatError, SaltreeError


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


def missing_extra(step: str, packages: str, extra: str) -> str:
    return (
        f"{step} needs {packages}; install saltree's extra {extra}, "
        f'as with pip install ".[{extra}]" in its folder'
    )


def listing(items: Iterable[object], most: int = 5) -> str:
    names = [str(item) for item in items]
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
