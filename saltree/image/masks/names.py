"""The names of labels: which is the background, how they get numbers, and where a PNG has them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from PIL import Image
from PIL.PngImagePlugin import PngImageFile

#: The label of a pixel that has none.
NO_LABEL = -1
#: The text chunk that marks a PNG as a `LabelImage`, and holds its names.
NAMES_CHUNK = "label names"

Names: TypeAlias = Mapping[int, str]


def is_background(name: str) -> bool:
    """Whether it is "background", in any case. labelme and others put underscores around it."""
    return name.strip("_").casefold() == "background"


def backgrounds(names: Names) -> list[int]:
    """Return the labels that are named as the background."""
    return [number for number, name in names.items() if is_background(name)]


def enter_label(legend: dict[int, str], number: int | None, name: str) -> int:
    """Add a label to a legend, and return its number there. One name has one number; "" is none."""
    if name in legend.values() and name:
        return next(key for key in legend if legend[key] == name)
    if number is None or (name and legend.get(number)):
        number = 0 if is_background(name) and not legend.get(0) else max(legend, default=0) + 1
    legend[number] = name or legend.get(number, "")
    return number


def numbered(names: Iterable[str]) -> dict[int, str]:
    """Give the background 0, and the other names 1, 2, ... in the order of the alphabet."""
    legend: dict[int, str] = {}
    for name in sorted(names):
        enter_label(legend, None, name)
    return legend


def joined(legends: Sequence[Names]) -> tuple[dict[int, str], bool]:
    """Return one legend for several pictures, and whether it is numbered anew as they disagree."""
    pairs = sorted({pair for legend in legends for pair in legend.items()})
    names, union = {name for _, name in pairs}, dict(pairs)
    # One COCO file may give two of its categories one name.
    if len(pairs) == len(union) and (len(pairs) == len(names) or union == legends[0]):
        return union, False
    return numbered(names), True


def stored_names(picture: Image.Image) -> Names | None:
    """Return the names in the PNG of a `LabelImage`, or None for any other picture."""
    if NAMES_CHUNK not in picture.info or picture.mode not in ("P", "RGBA"):
        return None
    return {int(number): name for number, name in json.loads(picture.info[NAMES_CHUNK]).items()}


def file_names(path: Path) -> Names:
    """Return the names in a file, without reading its pixels."""
    try:
        with PngImageFile(path) as picture:
            return stored_names(picture) or {}
    except (OSError, SyntaxError, ValueError):  # no PNG, or one that is named when its turn comes
        return {}
