"""The commands that export and show a hierarchy."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from saltree.cli import options
from saltree.cli.output import report_results
from saltree.errors import OptionError

_FORMATS = ("saltree", "graphml", "gexf", "json", "dot", "csv", "npz")


def graph(
    inputs: options.Inputs,
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            metavar="FILE|DIR",
            help="For one input, a file whose suffix names the format. Or a folder.",
        ),
    ],
    format: Annotated[
        str | None,
        Option(metavar="NAME", help=f"For a folder: {', '.join(_FORMATS)}. The first by default."),
    ] = None,
    masks: Annotated[
        Path | None,
        Option(metavar="DIR", help="True masks: give each node its object_share."),
    ] = None,
    model: options.Model = None,
    hierarchy: options.Builder = None,
    fusion: options.Fusion = None,
    n_regions: options.Regions = None,
    preset: options.Preset = None,
    cue: options.Cues = None,
    settings: options.Settings = None,
    redo: options.Redo = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Write the scored hierarchy of each picture, or convert saved ones."""
    from saltree.batch import plan_graphs

    cues = options.import_cues(cue)
    chosen = options.collect(
        settings,
        model=model,
        hierarchy=hierarchy,
        fusion=fusion,
        n_regions=n_regions,
        preset=preset,
    )
    is_one = len(inputs) == 1 and not inputs[0].is_dir()
    names_a_format = output.suffix.lower()[1:] in _FORMATS and not output.is_dir()
    if names_a_format and (format or not is_one):
        raise OptionError(f"{output} names one file, for one input; give a folder and --format")
    if is_one and output.suffix and not output.is_dir() and not format:
        _write_one(inputs[0], output, masks, cues, chosen)
        return
    chosen = options.with_cues(chosen, cues.values())
    plan = plan_graphs(inputs, output, format=format or "saltree", masks=masks, cues=cues, **chosen)
    report_results(plan.results(redo=redo, jobs=jobs, scheduler=scheduler), "graphs", output)


def _write_one(
    source: Path, output: Path, masks: Path | None, cues: dict[str, Any], chosen: dict[str, Any]
) -> None:
    from saltree.batch.graphs import GraphMaker
    from saltree.io.export import export, export_paths
    from saltree.io.pairing import pair_with_masks

    read = {source.resolve(), Path(chosen.get("model", source)).resolve()}
    if any(path.resolve() in read for path in export_paths(output)):
        raise OptionError(f"{output} is also an input; write to another file")
    mask = pair_with_masks(source, masks)[0].mask if masks else None
    maker = GraphMaker.of(cues, options.with_cues(chosen, cues.values()))
    print("Wrote", *export(maker(source, mask), output))


def inspect(
    source: Annotated[Path, Argument(metavar="IMAGE", help="A picture, or a saved graph.")],
    output: Annotated[Path, Option("--output", "-o", metavar="PAGE.html")],
    model: options.Model = None,
    hierarchy: options.Builder = None,
    fusion: options.Fusion = None,
    n_regions: options.Regions = None,
    preset: options.Preset = None,
    cue: options.Cues = None,
    settings: options.Settings = None,
) -> None:
    """Write a page that links the picture to its tree. It works offline."""
    from saltree import viz
    from saltree.batch.graphs import GraphMaker

    cues = options.import_cues(cue)
    chosen = options.collect(
        settings,
        model=model,
        hierarchy=hierarchy,
        fusion=fusion,
        n_regions=n_regions,
        preset=preset,
    )
    maker = GraphMaker.of(cues, options.with_cues(chosen, cues.values()))
    viz.inspect(maker(source), output, title=source.name)
    print("Wrote", output)
