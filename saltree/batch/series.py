"""Results whose number is known only once they are made: ``<stem>/1.png``, ``<stem>/2.png``, ...

Their roles are "object1", "object2", ..., and the stamp of each tells how many there are.
"""

import re
from collections.abc import Mapping
from pathlib import Path

from saltree.io.stamps import Stamps

_ROLE = "object"
#: The role and the ending by which a job asks for a series.
FIRST, ENDING = f"{_ROLE}1", "/1.png"


def role_of(number: int) -> str:
    return f"{_ROLE}{number}"


def path_of(role: str, outputs: Mapping[str, Path]) -> Path:
    return outputs[FIRST].with_stem(role.removeprefix(_ROLE))


def count_note(count: int) -> str:
    """Return what a stamp says of the length of its series."""
    return f" of{count}" if count else ""


def with_members(outputs: Mapping[str, Path], stamps: Stamps) -> dict[str, Path]:
    """Add the files of a series that exist, and those that an earlier run has written."""
    if FIRST not in outputs:
        return dict(outputs)
    stated = re.search(r" of(\d{1,4})\b", stamps.read(outputs[FIRST]) or "")
    numbers = set(range(1, int(stated[1]) + 1 if stated else 1))
    names = (path.stem for path in outputs[FIRST].parent.glob("*.png"))
    numbers.update(int(name) for name in names if re.fullmatch(r"[1-9][0-9]*", name))
    return {**outputs, **{role: path_of(role, outputs) for role in map(role_of, sorted(numbers))}}
