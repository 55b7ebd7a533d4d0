"""The options that say what the values of true masks mean."""

from typing import Annotated, Any

from typer import Option

ObjectValues = Annotated[
    str | None,
    Option(metavar="VALUES", help="The masks' values for the object, such as 1,3 or 129-255."),
]
IgnoreValues = Annotated[
    str | None, Option(metavar="VALUES", help="The masks' values for pixels that count nowhere.")
]


def mask_values(object_values: str | None, ignore_values: str | None) -> dict[str, Any]:
    """Return the library's keywords for those of the two options that were given."""
    given = {"object_values": object_values, "ignore_values": ignore_values}
    return {name: text for name, text in given.items() if text is not None}
