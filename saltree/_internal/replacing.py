"""The one rule for what a write may replace. The manual states it in docs/guides/folders.md.

`overwrite` is None for a caller that does not offer the keyword, whose errors do not suggest it.
"""

import os
import unicodedata
from collections.abc import Callable, Iterable
from pathlib import Path

from saltree._internal.kinds import kind_of
from saltree.errors import DatasetError, OptionError


def check_named(path: Path, kind: str | None, overwrite: bool | None) -> None:
    """A file that the user names may replace one of its own kind."""
    if _is_free(path, overwrite):
        return
    with path.open("rb") as stream:
        found = kind_of(stream)
    if found is None or found != kind:
        what = f"is {found}" if found else "holds something else"
        raise _refusal(f"{kind or 'the output'} would replace {path}, which {what}", overwrite)


def check_unnamed(
    path: Path,
    role: str,
    read_stamp: Callable[[Path], str | None],
    overwrite: bool | None,
    is_same_picture: Callable[[str], bool] | None = None,
) -> None:
    """A file that saltree names may replace an unedited result in its role, or a cut-off one."""
    if _is_free(path, overwrite) or (stamp := read_stamp(path)) == "":
        return
    if stamp is None:
        why = "which saltree did not write in such a run, or which has been changed since"
    elif stamp.split()[0] != role:
        why = f"which is a {stamp.split()[0]}"
    elif is_same_picture and not is_same_picture(stamp):
        why = "which is the result of another picture"
    else:
        return
    raise _refusal(f"the {role} would replace {path}, {why}", overwrite)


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


def _is_free(path: Path, overwrite: bool | None) -> bool:
    if overwrite not in (True, False, None):  # any text would count as true
        raise OptionError(f"overwrite must be True or False; got {overwrite!r}")
    if not path.exists():
        return True
    if not path.is_file():
        raise DatasetError(f"{path} is a folder or a device, and the output is a file")
    return bool(overwrite) or not path.stat().st_size


def _refusal(cause: str, overwrite: bool | None) -> DatasetError:
    other_way = "remove it" if overwrite is None else "pass overwrite=True"
    return DatasetError(f"{cause}; write elsewhere, or {other_way}")
