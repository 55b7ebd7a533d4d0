"""The commands that export and show a hierarchy."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from saltree._internal.outputs import check_not_inputs, check_writable, command_output, link_target
from saltree.cli import options
from saltree.cli.cue_options import Cues, import_cues, with_cues
from saltree.cli.layer_options import Layers, Transparency, Unknown, layer_options
from saltree.cli.mask_options import IgnoreValues, ObjectValues, mask_values
from saltree.cli.output import report_results
from saltree.errors import OptionError

_FORMATS = ("saltree", "graphml", "gexf", "json", "dot", "csv", "npz")


def graph(
    context: Context,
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
    object_values: ObjectValues = None,
    ignore_values: IgnoreValues = None,
    model: options.Model = None,
    hierarchy: options.Builder = None,
    fusion: options.Fusion = None,
    n_regions: options.Regions = None,
    preset: options.Preset = None,
    cue: Cues = None,
    layer: Layers = None,
    unknown: Unknown = None,
    transparency: Transparency = None,
    settings: options.Settings = None,
    redo: options.Redo = False,
    keep: options.Keep = False,
    overwrite: options.Overwrite = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Write the scored hierarchy of each picture, or convert saved ones."""
    from saltree.batch import plan_graphs

    cues = import_cues(cue)
    chosen = options.collect(
        settings,
        model=model,
        hierarchy=hierarchy,
        fusion=fusion,
        n_regions=n_regions,
        preset=preset,
    )
    values: dict[str, Any] = mask_values(object_values, ignore_values)
    reading = layer_options(layer, unknown, transparency)
    is_one = len(inputs) == 1 and not inputs[0].is_dir()
    names_a_format = output.suffix.lower()[1:] in _FORMATS and not output.is_dir()
    if names_a_format and (format or not is_one):
        raise OptionError(f"{output} names one file, for one input; give a folder and --format")
    if is_one and output.suffix and not output.is_dir() and not format:
        if keep or scheduler:
            raise OptionError("--keep and --scheduler are for a folder; one file is made anew here")
        _write_one(inputs[0], output, masks, values, reading, cues, chosen, overwrite)
        return
    model_file = chosen.get("model")
    chosen = with_cues(chosen, cues.values())
    plan = plan_graphs(
        inputs,
        output,
        format=format or "saltree",
        masks=masks,
        **values,
        **reading,
        cues=cues,
        overwrite=overwrite,
        **chosen,
    )
    check_not_inputs(plan.outputs, [model_file])
    results = plan.results(redo=redo, keep=keep, jobs=jobs, scheduler=scheduler)
    report_results(context, results, plan.passed_over, "graphs", output)


def _write_one(
    source: Path,
    output: Path,
    masks: Path | None,
    values: dict[str, Any],
    reading: dict[str, Any],
    cues: dict[str, Any],
    chosen: dict[str, Any],
    overwrite: bool,
) -> None:
    from saltree.batch.graphs import GraphMaker
    from saltree.datasets import Dataset
    from saltree.datasets.pair import layer_paths
    from saltree.io.export import export, export_targets

    [example] = Dataset(source, masks, **reading)
    mask, layers = example.mask, layer_paths(example.layers)
    targets = export_targets(output)
    check_not_inputs(targets.values(), [source, mask, chosen.get("model"), *layers])
    with ExitStack() as outputs:
        for role, target in targets.items():
            outputs.enter_context(command_output(target, role, overwrite, source))
        maker = GraphMaker.of(cues, with_cues(chosen, cues.values()), masks, **values)
        print("Wrote", *export(maker(example, mask), output, overwrite=overwrite))


def inspect(
    source: Annotated[Path, Argument(metavar="IMAGE", help="A picture, or a saved graph.")],
    output: Annotated[Path, Option("--output", "-o", metavar="PAGE.html")],
    mask: Annotated[
        Path | None,
        Option(metavar="FILE", help="The true mask: show the errors, and find the best node."),
    ] = None,
    object_values: ObjectValues = None,
    ignore_values: IgnoreValues = None,
    guide: Annotated[
        Path | None, Option(metavar="IMAGE", help="The full-size picture of a saved graph.")
    ] = None,
    model: options.Model = None,
    hierarchy: options.Builder = None,
    fusion: options.Fusion = None,
    n_regions: options.Regions = None,
    preset: options.Preset = None,
    cue: Cues = None,
    layer: Layers = None,
    unknown: Unknown = None,
    transparency: Transparency = None,
    settings: options.Settings = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Write a page that links the picture to its tree. It works offline."""
    from saltree.batch.graphs import add_cues
    from saltree.datasets.find import pairing_name
    from saltree.datasets.pair import layer_files, layer_paths
    from saltree.viz.inspector.data import Subject
    from saltree.viz.inspector.page import write_page

    cues = import_cues(cue)
    chosen = options.collect(
        settings,
        model=model,
        hierarchy=hierarchy,
        fusion=fusion,
        n_regions=n_regions,
        preset=preset,
    )
    check_writable(output, ".html", overwrite)
    folders = layer_options(layer, unknown, transparency)["layers"]
    layers = layer_files({source: pairing_name(Path(source.name))}, folders)[source]
    check_not_inputs([output], [source, mask, guide, chosen.get("model"), *layer_paths(layers)])
    chosen = with_cues(chosen, cues.values())
    values = mask_values(object_values, ignore_values)
    chosen |= {"layers": layers, "transparency": transparency}
    subject = Subject.open(source, guide, mask, **values, **chosen)
    add_cues(subject.graph, cues)
    with command_output(link_target(output), "page", overwrite):
        write_page(subject, output, overwrite)
    print("Wrote", output)
