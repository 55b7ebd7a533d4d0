"""Options that several commands share."""

import json
from typing import Annotated, Any

from typer import Option

from saltree.errors import OptionError

Model = Annotated[str | None, Option(metavar="NAME", help="soh (the default) or hp.")]
Builder = Annotated[str | None, Option(metavar="NAME", help="bpt (the default) or ucm.")]
Fusion = Annotated[str | None, Option(metavar="NAME", help="mean (the default), max, bp or lbp.")]
Regions = Annotated[int | None, Option(metavar="N", help="The number of leaves.")]
Preset = Annotated[str | None, Option(metavar="NAME", help="paper: as published, however slow.")]
Jobs = Annotated[
    int | None, Option(metavar="N", help="Worker processes. The default is all cores.")
]
Settings = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="NAME=VALUE",
        help="Any option of the builder or model, such as distance=mean or working_size=none.",
    ),
]

_WORDS = {"none": None, "true": True, "false": False}


def collect(settings: list[str] | None, **named: Any) -> dict[str, Any]:
    """Join the values of --set with those of the named options that were given."""
    options = {name: value for name, value in named.items() if value is not None}
    for setting in settings or []:
        name, equals, text = setting.partition("=")
        if not equals:
            raise OptionError(f"--set takes NAME=VALUE; got {setting!r}")
        options[name.replace("-", "_")] = _parse(text)
    return options


def _parse(text: str) -> Any:
    if "," in text:
        return [_parse(part.strip()) for part in text.strip("[]").split(",")]
    try:
        return json.loads(text)
    except ValueError:
        return _WORDS.get(text.lower(), text)
