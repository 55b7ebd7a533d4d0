"""The options that say what the values of true masks mean."""

import re
from typing import Annotated

from typer import Option

from saltree.errors import OptionError

ObjectValues = Annotated[
    str | None,
    Option(metavar="VALUES", help="The masks' values for the object, such as 1,3 or 129-255."),
]
IgnoreValues = Annotated[
    str | None, Option(metavar="VALUES", help="The masks' values for pixels that count nowhere.")
]

_PART = re.compile(r"(0x[0-9a-f]{1,6})|([0-9]{1,5})-([0-9]{1,5})|(-?[0-9]{1,10})", re.IGNORECASE)


def mask_values(object_values: str | None, ignore_values: str | None) -> dict[str, list[int]]:
    """Return the library's keywords for those of the two options that were given."""
    given = {"object_values": object_values, "ignore_values": ignore_values}
    return {name: _parse(name, text) for name, text in given.items() if text is not None}


def _parse(name: str, text: str) -> list[int]:
    values: list[int] = []
    for part in text.split(","):
        match = _PART.fullmatch(part.strip())
        if match is None or (match[2] and int(match[2]) > int(match[3])):
            raise OptionError(
                f"--{name.replace('_', '-')} takes numbers, rising ranges and colors, "
                f"such as 1,3 or 129-255 or 0xff0000; got {text!r}"
            )
        color, first, last, number = match.groups()
        if first:
            values += range(int(first), int(last) + 1)
        else:
            values.append(int(color, 16) if color else int(number))
    return values
