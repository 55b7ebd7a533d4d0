"""The marks of one picture in a JSON file, which several widgets may edit at once."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from filelock import FileLock

from saltree._internal.files import write_atomically
from saltree._internal.outputs import link_target
from saltree.errors import DatasetError

#: A mark as a dict of plain JSON.
PlainMark: TypeAlias = dict[str, Any]

_FORMAT = "saltree marks 1"


def merged(
    present: list[PlainMark], before: list[PlainMark], after: list[PlainMark]
) -> list[PlainMark]:
    """Make the change from `before` to `after` to marks that others may have changed since."""
    if present == before:
        return after
    kept = [mark for mark in present if mark in after or mark not in before]
    return kept + [mark for mark in after if mark not in before and mark not in kept]


@dataclass(frozen=True)
class MarkFile:
    """Where the marks are, and the name and shape of their picture. It holds nothing in memory."""

    path: Path
    picture: str
    shape: tuple[int, int]

    def read(self) -> dict[str, Any]:
        """Return the contents, in which "marks" is a list. No file means no marks."""
        owner = {"picture": self.picture, "shape": list(self.shape)}
        contents = read_contents(self.path) or {"format": _FORMAT, **owner, "marks": []}
        if {key: contents[key] for key in owner} != owner:
            raise DatasetError(
                f"{self.path} holds the marks of {contents['picture']!r} of shape "
                f"{tuple(contents['shape'])}, and not of {self.picture!r} of shape {self.shape}"
            )
        return contents

    def edit(self, before: list[PlainMark], after: list[PlainMark]) -> list[PlainMark]:
        """Save a change, and return the marks, with those that others have saved."""
        with self.changing() as contents:
            marks = contents["marks"] = merged(contents["marks"], before, after)
        return marks

    @contextmanager
    def changing(self) -> Iterator[dict[str, Any]]:
        """Yield the contents and then write them, whole or not at all, while others wait."""
        path = link_target(self.path)
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.parent / ".saltree-lock", timeout=30):
            yield (contents := self.read())
            if contents["marks"]:
                write_atomically(path, json.dumps(contents).encode())
            else:
                path.unlink(missing_ok=True)


def read_contents(path: Path) -> dict[str, Any]:
    """Return what a file of marks holds, and nothing if there is no file."""
    if not path.exists():
        return {}
    try:
        contents = json.loads(path.read_bytes())
    except (ValueError, IsADirectoryError) as error:
        raise DatasetError(f"{path} is no file of marks, or is damaged: {error}") from error
    match contents:
        case {"format": found, "picture": str(), "shape": [int(), int()], "marks": list(marks)}:
            if found == _FORMAT and all(isinstance(mark, dict) for mark in marks):
                return dict(contents)
    raise DatasetError(f"{path} is no file of marks that this version of saltree reads")
