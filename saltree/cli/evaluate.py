"""The command that scores and compares methods."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from saltree.cli import options
from saltree.cli.cues import Cues, import_cues, with_cues
from saltree.errors import OptionError


def evaluate(
    *,
    folders: Annotated[
        list[Path],
        Argument(metavar="[MAPS]... MASKS", help="Folders of maps, then that of the true masks."),
    ],
    model: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Also run this model, or model file, on --images. Repeatable."),
    ] = None,
    images: Annotated[
        Path | None, Option(metavar="DIR", help="The pictures, or saved graphs.")
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="DIR", help="Write tables, plots and worst cases here."),
    ] = None,
    format: Annotated[
        str, Option(metavar="NAME", help="text, json, csv, markdown or latex.")
    ] = "text",
    as_json: Annotated[bool, Option("--json", help="The same as --format json.")] = False,
    rescale: Annotated[bool, Option(help="Stretch each map to 0-1 first.")] = True,
    resize: Annotated[
        bool, Option("--resize", help="Resize each map to the size of its mask.")
    ] = False,
    partial: Annotated[
        bool, Option("--partial", help="Leave out masks that the first method has no map for.")
    ] = False,
    segments: Annotated[
        bool, Option("--segments", help="Also score by the mean-shift segments of --images.")
    ] = False,
    values: options.MaskOptions,
    chosen: options.ModelOptions,
    cue: Cues = None,
    reading: options.LayerOptions,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Score maps or models against true masks, and compare each with the first."""
    from saltree._internal.options import check_choice
    from saltree.batch import compare
    from saltree.cues.base import as_cue
    from saltree.metrics.comparison import FORMATS
    from saltree.models import get_model
    from saltree.models.shipped import is_model_file

    check_choice("format", format, FORMATS)
    if as_json and format not in ("text", "json"):
        raise OptionError(f"give --json or --format {format}, not both")
    *maps, masks = folders
    if not maps and not model and not cue:
        raise OptionError("name a folder of maps before that of the masks, or a --model")
    methods: dict[str, Any] = {str(folder): folder for folder in maps}
    if cue and model and not any(map(is_model_file, model)):
        raise OptionError("--cue goes with a --model file that uses that cue, or with no --model")
    named_cues = import_cues(cue)
    cues = named_cues.values()
    for name in model or []:
        method = with_cues({"model": name}, cues)["model"]
        get_model(method)  # a misspelled name is no folder of maps
        methods[f"{name} (model)" if name in methods else name] = method
    if not model:
        for name, each in named_cues.items():
            methods[f"{name} (cue)" if name in methods else name] = get_model(as_cue(each))
    comparison = compare(
        images,
        masks,
        methods,
        report=output,
        rescale=rescale,
        resize=resize,
        partial=partial,
        segments=segments,
        jobs=jobs,
        scheduler=scheduler,
        **values,
        **reading,
        **chosen,
    )
    print(comparison.table("json" if as_json else format).replace("\r\n", "\n"), end="")
