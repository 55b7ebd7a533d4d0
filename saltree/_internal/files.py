"""Files: finding them in folders, writing them whole or not at all, and their digests."""

import hashlib
import os
import re
import stat
import uuid
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

PathLike = str | os.PathLike[str]

_HIDDEN_ON_WINDOWS = ("Thumbs.db", "desktop.ini")
_PARTIAL = ".partial"
# Git may change the line ends of these.
_TEXT = (".py", ".pyi", ".json", ".js", ".css", ".html", ".md", ".txt")
# Hidden files, caches and editors' backups.
_LEFTOVER = re.compile(r"^\.|^__pycache__$|(\.pyc|\.nbi|\.nbc|~)$")


def files_with_suffix(folder: Path, suffix: str) -> list[Path]:
    """Return those in a folder and below it, in order."""
    paths = (path for paths in files_by_folder(folder) for path in paths)
    return [path for path in paths if path.suffix.lower() == suffix]


def files_by_folder(folder: Path, skip: Iterable[Path] = ()) -> Iterator[list[Path]]:
    """Yield the files of a folder and of each one below it, in order, but no hidden ones."""

    def refuse(error: OSError) -> None:
        raise error

    seen = {path.resolve() for path in skip}
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        seen.add(Path(parent).resolve())
        folders[:] = sorted(
            name
            for name in folders
            if not name.startswith(".") and Path(parent, name).resolve() not in seen
        )
        visible = (n for n in names if not n.startswith(".") and n not in _HIDDEN_ON_WINDOWS)
        yield [Path(parent, name) for name in sorted(visible)]


def write_atomically(target: Path, contents: bytes) -> None:
    """Write a hidden file beside `target`, which takes that name only once it is complete.

    It replaces whatever is there, so the caller has checked that.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"{_partial_stem(target)}.{uuid.uuid4().hex}{_PARTIAL}")
    try:
        old = target.stat() if target.exists() else None
        mode = 0o600 if old else 0o666  # a private file's successor is never open to others
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            stream.write(contents)
            stream.flush()
            os.fsync(stream.fileno())
        if old:
            _copy_permissions(old, partial)
        partial.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(target)) from error
    finally:
        partial.unlink(missing_ok=True)


def _copy_permissions(old: os.stat_result, path: Path) -> None:
    if hasattr(os, "chown"):
        for owners in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):  # only root may give a file away
                os.chown(path, *owners)
    with suppress(OSError):  # some file systems have no modes
        path.chmod(stat.S_IMODE(old.st_mode))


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


def file_digest(path: PathLike) -> str:
    with Path(path).open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@cache
def source_digest(package: Path = Path(__file__).parents[1]) -> str:
    """Return a digest of saltree's code and weights, which change without a new version number."""
    digest = hashlib.sha256()
    for name, path in _sources(package):
        contents = Path(path).read_bytes()
        if name.endswith(_TEXT):
            contents = contents.replace(b"\r\n", b"\n")
        digest.update(os.fsencode(f"{name}\0{len(contents)}\0"))
        digest.update(contents)
    return digest.hexdigest()


def _sources(folder: PathLike, prefix: str = "") -> Iterator[tuple[str, PathLike]]:
    """Yield the name and path of each file, without entering the caches, which hold far more."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if not _LEFTOVER.search(entry.name):
            if entry.is_dir():
                yield from _sources(entry, f"{prefix}{entry.name}/")
            elif entry.is_file():
                yield prefix + entry.name, entry
