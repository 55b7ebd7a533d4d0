"""The one rule for what a write may replace. The manual states it in docs/guides/folders.md."""

import os
import tempfile
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from saltree._internal.files import PathLike
from saltree._internal.options import check_flag
from saltree._internal.stamps import Origin, Stamp, is_cut_off, read_stamp, restamp, write_stamped
from saltree.errors import DatasetError, OptionError

# Each kind of `write_png` also replaces these, so that a correction can replace a run's result.
_ALIKE = {
    "map": ["mask"],
    "gray-picture": ["map", "mask"],
    "picture": ["crop"],
    "cutout": ["object"],
}
_KINDS = {".json": "model", ".html": "page", ".onnx": "decoder"}


def check_replaceable(
    path: Path, kind: str, overwrite: bool | None, origin: Origin | None = None
) -> None:
    """Refuse to replace any file but an unchanged one of this kind that saltree wrote.

    A command passes its `origin`, and replaces only what a command made from that input.
    `overwrite` is None for a caller that does not offer the keyword.
    """
    check_flag("overwrite", overwrite, optional=True)
    if not path.exists():
        return
    if not path.is_file():
        raise DatasetError(f"{path} is a folder or a device, and the output is a file")
    if overwrite or not path.stat().st_size:
        return
    if why := _objection(path, kind, origin):
        other_way = "remove it" if overwrite is None else "pass overwrite=True"
        raise DatasetError(
            f"the {_noun(kind)} would replace {path}, which {why}; write elsewhere, or {other_way}"
        )


def _objection(path: Path, kind: str, origin: Origin | None) -> str | None:
    stamp = read_stamp(path)
    if stamp is None:
        return None if is_cut_off(path) else "saltree did not write, or has been changed since"
    if origin and not stamp.picture:
        return "was saved from Python, and may hold your own work"
    alike = [] if origin else _ALIKE.get(kind, [])
    if stamp.kind != kind and stamp.kind.rstrip("0123456789") not in alike:
        return f"is a {_noun(stamp.kind)}"
    # A missing input replaces nothing, and fails by its own name.
    if origin and origin.source.exists() and not origin.has_made(path, stamp):
        return f"is the result of another {'folder' if origin.source.is_dir() else 'picture'}"
    return None


def _noun(kind: str) -> str:
    return f"table of {kind}" if kind in ("nodes", "edges") else kind.replace("-", " ")


def write_file(path: PathLike, contents: bytes, kind: str, overwrite: bool | None = None) -> None:
    """Write a file that the user has named, if the rule allows it."""
    target = link_target(Path(path))
    check_replaceable(target, kind, overwrite)
    write_stamped(target, contents, Stamp(kind))


def link_target(path: Path) -> Path:
    """Return the file that a user means by a path: a link stays, and what it points to changes."""
    return Path(os.path.realpath(path)) if path.is_symlink() else path


@contextmanager
def command_output(
    path: Path, kind: str, overwrite: bool | None, source: Path | None = None
) -> Iterator[None]:
    """Hold a file that a library function writes within this block to the rule for commands.

    Without a `source`, the file is only a view, and that of any input may replace it.
    """
    path = link_target(path)
    origin = Origin(source or path.parent)
    check_replaceable(path, kind, overwrite, origin)
    yield
    restamp(path, origin.stamp(path, kind))


def check_suffix(path: Path, suffix: str) -> None:
    if path.suffix.lower() != suffix or path.is_dir():
        raise OptionError(f"the output must be a file whose name ends in {suffix}; got {path}")


def check_writable(path: Path, suffix: str, overwrite: bool | None = None) -> None:
    """Refuse the place of a model, a decoder or a page before long work is done for it."""
    check_suffix(path, suffix)
    check_replaceable(link_target(path), _KINDS[suffix], overwrite)
    path.parent.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=path.parent).close()


def check_not_inputs(outputs: Iterable[Path], inputs: Iterable[object]) -> None:
    """Nothing replaces an input, under any of its names. Inputs that are no paths are ignored."""
    paths = (Path(each) for each in inputs if isinstance(each, str | os.PathLike))
    read = {name_key(path.resolve()): path for path in paths}
    for output in outputs:
        if source := read.get(name_key(output.resolve())):
            raise DatasetError(f"{output} would replace the input {source}; write elsewhere")


def name_key(path: Path) -> str:
    """Return the same text for paths that some file system would take to be one."""
    return unicodedata.normalize("NFC", path.as_posix()).casefold()


def result_stamp(path: Path) -> Stamp | None:
    """Return the stamp of a PNG or a saved graph, if that is a figure or a command's result."""
    stamp = read_stamp(path) if path.suffix in (".png", ".saltree") else None
    return stamp if stamp and (stamp.picture or stamp.kind in ("figure", "report")) else None


def without_own_results(paths: list[Path]) -> list[Path]:
    """Leave saltree's results out of the pictures and graphs of a folder.

    A result goes if it was made of another of these files. A PNG also goes if there is anything
    but PNG results, so that only a folder of cut-outs or maps alone is read as pictures.
    """
    stamps = {path: stamp for path in paths if (stamp := result_stamp(path))}
    namesakes = defaultdict(list)
    for path in paths:
        for name in {path.stem, path.name}:
            namesakes[name].append(path)
    origin = cache(Origin)

    def has_source(path: Path, stamp: Stamp) -> bool:
        name = path.parent.name if stamp.kind.startswith("object") else path.stem
        others = [each for each in namesakes[name] if each != path]
        if stamp.kind == "graph":  # two graphs of one picture are not made of each other
            others = [each for each in others if each.suffix != path.suffix]
        return any(each.is_file() and origin(each).has_made(path, stamp) for each in others)

    pictures = {path for path, stamp in stamps.items() if stamp.kind != "graph"}
    rest = [path for path in paths if path not in pictures] or paths
    return [path for path in rest if path not in stamps or not has_source(path, stamps[path])]
