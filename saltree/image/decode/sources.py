"""Files, given by their path, as bytes or as open file objects, and the limits on their size."""

import io
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, TypeGuard

from saltree._internal.files import PathLike
from saltree.errors import ImageError

#: A path, a file's contents, or a file that is open in binary mode.
FileLike = PathLike | bytes | bytearray | memoryview | IO[bytes]
#: Larger pictures are refused.
MAX_PIXELS = 500_000_000
MAX_VALUES = 4 * MAX_PIXELS


def is_file(source: object) -> TypeGuard[FileLike]:
    is_given = isinstance(source, str | os.PathLike | bytes | bytearray | memoryview)
    return is_given or (hasattr(source, "read") and not hasattr(source, "__array__"))


def file_name(source: object) -> str | None:
    """Return the path of a file, if it has one."""
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return os.fspath(name) if is_file(source) and isinstance(name, str | os.PathLike) else None


def named(source: object) -> str:
    """Return a space and the path of a file, or nothing, to follow "the mask" in a message."""
    name = file_name(source)
    return f" {name}" if name else ""


@contextmanager
def opened(source: Any) -> Iterator[IO[bytes]]:
    """Give a `FileLike` from its start. The caller's own file stays open, and where it was."""
    if isinstance(source, str | os.PathLike):
        with open(source, "rb") as stream:  # noqa: PTH123 (a Path is slow to make)
            yield stream if stream.seekable() else io.BytesIO(stream.read())
    elif not hasattr(source, "read"):
        yield io.BytesIO(source)
    elif isinstance(source, io.TextIOBase):
        raise ImageError('the file is open as text; open it with "rb"')
    elif hasattr(source, "seekable") and source.seekable():
        position = source.tell()
        source.seek(0)
        try:
            yield source
        finally:
            source.seek(position)
    else:
        yield io.BytesIO(source.read())


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the file's name before the cause of a failure."""
    try:
        yield
    except ImageError as error:
        if name := file_name(source):
            raise ImageError(f"{name}: {error}") from error.__cause__
        raise


def check_size(height: int, width: int) -> None:
    if not height * width:
        raise ImageError(f"the image is empty: it is {width} x {height} pixels")
    if height * width > MAX_PIXELS:
        raise ImageError(f"{width} x {height} is past the limit of {MAX_PIXELS:,} pixels")


def check_values(shape: tuple[int, ...]) -> None:
    if math.prod(shape) > MAX_VALUES:
        raise ImageError(f"its {math.prod(shape):,} values are past the limit of {MAX_VALUES:,}")
