"""The command that scores and compares methods."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from saltree.cli import options
from saltree.cli.own_code import Cues, import_cues, with_cues, with_scoring_cues
from saltree.errors import OptionError


def evaluate(
    *,
    folders: Annotated[
        list[Path],
        Argument(metavar="[MAPS]... MASKS", help="Folders of maps, then that of the true masks."),
    ],
    model: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Also run this model, model file or MODULE:NAME on --images. Repeatable.",
        ),
    ] = None,
    images: Annotated[
        Path | None, Option(metavar="DIR", help="The pictures, or saved graphs.")
    ] = None,
    dataset: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="A data set: this subfolder of each folder, or what stands for {dataset} in its "
            "path. Repeatable.",
        ),
    ] = None,
    metrics: Annotated[
        str | None, Option(metavar="KEYS", help="The scores to show, such as max_f,s_measure,mae.")
    ] = None,
    name: Annotated[
        list[str] | None,
        Option(metavar="TEXT", help="What tables call a method: one for each folder, then model."),
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="DIR", help="Write tables, plots and pictures here."),
    ] = None,
    show: Annotated[
        list[str] | None,
        Option(metavar="PICTURE", help="A picture for the grid of -o, by its name. Repeatable."),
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
    from saltree.metrics.comparison import FORMATS

    check_choice("format", format, FORMATS)
    if as_json and format not in ("text", "json"):
        raise OptionError(f"give --json or --format {format}, not both")
    if show and output is None:
        raise OptionError("--show chooses the pictures of a report; name its folder with -o")
    *maps, masks = folders
    methods = _methods(maps, model or [], import_cues(cue))
    if name:
        if not len(name) == len(set(name)) == len(methods):
            raise OptionError(f"give a different --name for each of {', '.join(methods)}")
        methods = dict(zip(name, methods.values(), strict=True))
    data: Any = images, masks
    keywords = values | reading | chosen
    if dataset:
        datasets, keywords = _datasets(dataset, images, masks, keywords)
        data = datasets, None
    result = compare(
        data[0],
        data[1],
        methods,
        metrics=None if metrics is None else [key.strip() for key in metrics.split(",")],
        report=output,
        show=show or None,
        rescale=rescale,
        resize=resize,
        partial=partial,
        segments=segments,
        jobs=jobs,
        scheduler=scheduler,
        **keywords,
    )
    print(result.table("json" if as_json else format).replace("\r\n", "\n"), end="")


def _methods(maps: list[Path], names: list[str], cues: dict[str, Any]) -> dict[str, Any]:
    """Name the folders, and then the models. Without a model, each cue stands for one."""
    from saltree.cues.base import as_cue
    from saltree.models.shipped import get_model, is_model_file

    if not maps and not names and not cues:
        raise OptionError("name a folder of maps before that of the masks, or a --model")
    methods: dict[str, Any] = {str(folder): folder for folder in maps}
    # Beside a model file, the cues are that file's, and the other models stay as they are.
    scores_with_cues = cues and not any(map(is_model_file, names))
    join = with_scoring_cues if scores_with_cues else with_cues
    for name in names:
        model = get_model(**join(options.collect(None, model=name), cues.values()))
        sign = " with " if name in ("soh", "hp") else " * "
        title = sign.join([name, *cues]) if scores_with_cues else name
        methods[f"{title} (model)" if title in methods else title] = model
    if not names:
        for name, cue in cues.items():
            methods[f"{name} (cue)" if name in methods else name] = get_model(as_cue(cue))
    return methods


def _datasets(
    names: list[str], images: Path | None, masks: Path, keywords: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return each data set by its name, and the keywords that are not theirs."""
    from saltree.batch.methods import path_for
    from saltree.datasets.dataset import as_dataset

    datasets = {}
    for name in names:
        layers = {
            key: replace(layer, source=Path(path_for(name, layer.source)))
            for key, layer in keywords["layers"].items()
        }
        pictures, own = images and path_for(name, images), keywords | {"layers": layers}
        datasets[name], others = as_dataset(pictures, path_for(name, masks), own)
    return datasets, others
