"""The options that several commands share, and how they become the library's keywords."""

import inspect
import json
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from saltree.cli.own_code import import_if_own
from saltree.errors import OptionError

Inputs = Annotated[
    list[Path], Argument(metavar="INPUT...", help="Pictures, saved graphs, and folders of them.")
]
Builder = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="bpt, ucm, object_tree, pyramid or MODULE:NAME. The default is the model's own.",
    ),
]
Regions = Annotated[int | None, Option(metavar="N", help="The number of leaves.")]
Settings = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="NAME=VALUE",
        help="Any option of the builder or model, such as distance=mean or working_size=none.",
    ),
]
Jobs = Annotated[
    int | None, Option(metavar="N", help="Worker processes. The default is all cores.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster, not on this machine.")
]
Polygons = Annotated[
    bool, Option("--polygons", help="Write COCO objects without holes as polygons, not as runs.")
]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace whatever file is in the way, except an input.")
]

_WORDS = {"none": None, "true": True, "yes": True, "false": False, "no": False}
# Arguments of the library's functions that the commands pass themselves.
_NOT_SETTINGS = {
    *("cues", "format", "guide", "image", "images", "inputs", "jobs", "masks", "methods"),
    *("output", "overwrite", "partial", "progress", "recipe", "report", "rescale", "return_graph"),
    *("base", "scheduler", "segments", "source", "validation", "write_cutouts", "write_masks"),
    *("layers", "transparency", "aspect", "margin", "write_crops", "write_objects"),
    *("object_values", "ignore_values", "resize", "metrics", "show"),
    *("examples", "labels", "mask", "polygons"),
}


def _model_options(
    model: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="compact (the default), dino, boosted, soh, hp, logistic, none, a model file, "
            "or your own as MODULE:NAME.",
        ),
    ] = None,
    hierarchy: Builder = None,
    fusion: Annotated[
        str | None, Option(metavar="NAME", help="mean, max, bp, lbp, learned, none or MODULE:NAME.")
    ] = None,
    n_regions: Regions = None,
    preset: Annotated[
        str | None, Option(metavar="NAME", help="paper: as published, however slow.")
    ] = None,
    settings: Settings = None,
) -> dict[str, Any]:
    return collect(
        settings,
        model=model,
        hierarchy=hierarchy,
        fusion=fusion,
        n_regions=n_regions,
        preset=preset,
    )


def _mask_options(
    object_values: Annotated[
        str | None,
        Option(metavar="VALUES", help="The masks' values for the object, such as 1,3 or 129-255."),
    ] = None,
    ignore_values: Annotated[
        str | None,
        Option(metavar="VALUES", help="The masks' values for pixels that count nowhere."),
    ] = None,
) -> dict[str, Any]:
    return collect(None, object_values=object_values, ignore_values=ignore_values)


def _layer_options(
    layers: Annotated[
        list[str] | None,
        Option(
            "--layer",
            metavar="NAME=DIR",
            help="A layer such as depth: a folder, paired by name, or one file. Repeatable.",
        ),
    ] = None,
    unknown: Annotated[
        list[str] | None,
        Option("--unknown", metavar="NAME=VALUE", help="The value that means unknown in a layer."),
    ] = None,
    transparency: Annotated[
        bool | None,
        Option(
            "--transparency/--no-transparency",
            help="Whether a fourth channel is alpha, or data. By default its values decide.",
        ),
    ] = None,
) -> dict[str, Any]:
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


def _run_options(
    redo: Annotated[
        bool, Option("--redo", help="Also make the results that are up to date.")
    ] = False,
    keep: Annotated[
        bool, Option("--keep", help="Trust that your own code is unchanged, and keep its results.")
    ] = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> dict[str, Any]:
    return {"redo": redo, "keep": keep, "jobs": jobs, "scheduler": scheduler}


# A command's parameter of one of these types stands for all the options of that function, and gets
# its result.
ModelOptions = Annotated[dict[str, Any], _model_options]
MaskOptions = Annotated[dict[str, Any], _mask_options]
LayerOptions = Annotated[dict[str, Any], _layer_options]
RunOptions = Annotated[dict[str, Any], _run_options]


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the options of each group, but for those that the command declares itself."""
    own = inspect.signature(command).parameters
    shown: list[inspect.Parameter] = []
    groups = {}
    for name, parameter in own.items():
        group = getattr(parameter.annotation, "__metadata__", [None])[0]
        if inspect.isfunction(group):
            members = [p for p in inspect.signature(group).parameters.values() if p.name not in own]
            groups[name] = group, [member.name for member in members]
            shown += [member.replace(kind=parameter.kind) for member in members]
        else:
            shown.append(parameter)

    @wraps(command)
    def call(**given: Any) -> None:
        for name, (group, members) in groups.items():
            given[name] = group(**{member: given.pop(member) for member in members})
        command(**given)

    call.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in shown}
    return call


def collect(settings: list[str] | None, **named: Any) -> dict[str, Any]:
    """Join the values of --set with those of the named options that were given."""
    options = {name: value for name, value in named.items() if value is not None}
    for name in ("model", "hierarchy", "fusion"):
        if name in options:
            options[name] = import_if_own(f"--{name}", options[name])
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
