"""Options that several commands share."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from saltree.errors import OptionError

Inputs = Annotated[
    list[Path], Argument(metavar="INPUT...", help="Pictures, saved graphs, and folders of them.")
]
Model = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="compact (the default), dino, boosted, soh, hp, logistic, none, or a model file.",
    ),
]
Builder = Annotated[
    str | None,
    Option(
        metavar="NAME", help="bpt, ucm, object_tree or pyramid. The default is the model's own."
    ),
]
Fusion = Annotated[str | None, Option(metavar="NAME", help="mean, max, bp, lbp, learned or none.")]
Regions = Annotated[int | None, Option(metavar="N", help="The number of leaves.")]
Preset = Annotated[str | None, Option(metavar="NAME", help="paper: as published, however slow.")]
Jobs = Annotated[
    int | None, Option(metavar="N", help="Worker processes. The default is all cores.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster, not on this machine.")
]
Redo = Annotated[bool, Option("--redo", help="Also make the results that are up to date.")]
Keep = Annotated[
    bool, Option("--keep", help="Trust that the code of --cue is unchanged, and keep its results.")
]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace whatever file is in the way, except an input.")
]
Settings = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="NAME=VALUE",
        help="Any option of the builder or model, such as distance=mean or working_size=none.",
    ),
]

_WORDS = {"none": None, "true": True, "yes": True, "false": False, "no": False}
# Arguments of the library's functions that the commands pass themselves.
_NOT_SETTINGS = {
    *("cues", "format", "guide", "image", "images", "inputs", "jobs", "masks", "methods"),
    *("output", "overwrite", "partial", "progress", "recipe", "report", "rescale", "return_graph"),
    *("base", "scheduler", "segments", "source", "validation", "write_cutouts", "write_masks"),
    *("layers", "transparency", "aspect", "margin", "write_crops", "write_objects"),
    *("object_values", "ignore_values"),
}


def collect(settings: list[str] | None, **named: Any) -> dict[str, Any]:
    """Join the values of --set with those of the named options that were given."""
    options = {name: value for name, value in named.items() if value is not None}
    for setting in settings or []:
        name, equals, text = setting.partition("=")
        if not equals:
            raise OptionError(f"--set takes NAME=VALUE; got {setting!r}")
        name, dot, key = name.partition(".")
        name = name.replace("-", "_")
        if name in _NOT_SETTINGS:
            raise OptionError(f"{name} cannot be given by --set; see --help")
        # A dot names an entry of a dict, as in layer_weights.depth=2.
        place, key = (options.setdefault(name, {}), key) if dot else (options, name)
        if not isinstance(place, dict) or key in place:
            raise OptionError(f"{name} is given twice")
        place[key] = _parse(text)
    return options


def _parse(text: str) -> Any:
    if "," in text:
        return [_parse(part.strip()) for part in text.strip("[]").split(",")]
    try:
        return json.loads(text)
    except ValueError:
        return _WORDS.get(text.lower(), text)
