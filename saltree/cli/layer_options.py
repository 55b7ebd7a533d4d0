"""The options that add layers to pictures, and say what a fourth channel is."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from saltree.errors import OptionError

Layers = Annotated[
    list[str] | None,
    Option(
        "--layer",
        metavar="NAME=DIR",
        help="A layer such as depth: a folder, paired by name, or one picture's file. Repeatable.",
    ),
]
Unknown = Annotated[
    list[str] | None,
    Option("--unknown", metavar="NAME=VALUE", help="The value that means unknown in a layer."),
]
Transparency = Annotated[
    bool | None,
    Option(
        "--transparency/--no-transparency",
        help="Whether a fourth channel is alpha, or data. By default its values decide.",
    ),
]


def layer_options(
    layers: list[str] | None, unknown: list[str] | None, transparency: bool | None
) -> dict[str, Any]:
    """Return the library's keywords for the three options."""
    from saltree.image import LayerSource

    folders = _by_name("--layer", "NAME=DIR", layers)
    marks = {}
    for name, text in _by_name("--unknown", "NAME=VALUE", unknown).items():
        if name not in folders:
            raise OptionError(f"--unknown names {name}, and no --layer does")
        try:
            marks[name] = float(text)
        except ValueError:
            raise OptionError(f"--unknown takes a number for {name}; got {text!r}") from None
    sources = {
        # A shell leaves the ~ in NAME=~/folder as it is.
        name: LayerSource(Path(folder).expanduser(), marks.get(name))
        for name, folder in folders.items()
    }
    return {"layers": sources, "transparency": transparency}


def _by_name(flag: str, form: str, given: list[str] | None) -> dict[str, str]:
    named: dict[str, str] = {}
    for each in given or []:
        name, _, text = each.partition("=")
        if not name or not text:
            raise OptionError(f"{flag} takes {form}; got {each!r}")
        if name in named:
            raise OptionError(f"two of {flag} are named {name}")
        named[name] = text
    return named
