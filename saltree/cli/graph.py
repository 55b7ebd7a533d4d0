"""The commands ``graph``, ``proposals`` and ``inspect``, which export, search and show a tree."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from saltree._internal.outputs import check_not_inputs, check_writable, command_output
from saltree.cli import options
from saltree.cli.output import run_plan
from saltree.cli.own_code import Cues, import_cues, with_cues
from saltree.errors import OptionError


def graph(
    *,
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
        Option(
            metavar="NAME",
            help="For a folder: saltree (the default), graphml, gexf, json, dot, csv or npz.",
        ),
    ] = None,
    masks: Annotated[
        Path | None, Option(metavar="DIR|JSON", help="True masks: give each node its object_share.")
    ] = None,
    labels: Annotated[
        str | None,
        Option(
            metavar="KIND", help="The masks hold classes or instances: give true_label instead."
        ),
    ] = None,
    values: options.MaskOptions,
    chosen: options.ModelOptions,
    cue: Cues = None,
    reading: options.LayerOptions,
    overwrite: options.Overwrite = False,
    how: options.RunOptions,
) -> None:
    """Write the scored hierarchy of each picture, or convert saved ones."""
    from saltree.batch import plan_graphs

    cues = import_cues(cue)
    plan = plan_graphs(
        inputs,
        output,
        format=format,
        masks=masks,
        labels=labels,
        cues=cues,
        overwrite=overwrite,
        **values,
        **reading,
        **with_cues(chosen, cues.values()),
    )
    check_not_inputs(plan.outputs, [chosen.get("model")])
    run_plan(context, plan, how, "graphs", output)


def proposals(
    *,
    context: Context,
    inputs: options.Inputs,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE.json", help="One file for all inputs.")
    ],
    n: Annotated[int, Option("-n", metavar="N", help="The most objects in a picture.")] = 10,
    overlap: Annotated[bool, Option(help="Whether two objects may share pixels.")] = True,
    polygons: options.Polygons = False,
    model: Annotated[
        str | None,
        Option(metavar="NAME", help="Search this model's scored graph, not a plain object tree."),
    ] = None,
    chosen: options.ModelOptions,
    cue: Cues = None,
    reading: options.LayerOptions,
    overwrite: options.Overwrite = False,
    how: options.RunOptions,
) -> None:
    """Write the likeliest objects of each picture, salient or not, as COCO JSON."""
    from saltree.batch import plan_proposals

    ranking, *others = import_cues(cue).values() or [None]
    if others:
        raise OptionError("give one --cue, which ranks the nodes")
    named = options.collect(None, model=model, n=n, cue=ranking, overlap=overlap, polygons=polygons)
    plan = plan_proposals(inputs, output, overwrite=overwrite, **reading, **named | chosen)
    run_plan(context, plan, how, "pictures' proposals", output)


def inspect(
    *,
    source: Annotated[Path, Argument(metavar="IMAGE", help="A picture, or a saved graph.")],
    output: Annotated[Path, Option("--output", "-o", metavar="PAGE.html")],
    mask: Annotated[
        Path | None,
        Option(metavar="FILE", help="The true mask: show the errors, and find the best node."),
    ] = None,
    values: options.MaskOptions,
    guide: Annotated[
        Path | None, Option(metavar="IMAGE", help="The full-size picture of a saved graph.")
    ] = None,
    chosen: options.ModelOptions,
    cue: Cues = None,
    reading: options.LayerOptions,
    overwrite: options.Overwrite = False,
) -> None:
    """Write a page that links the picture to its tree. It works offline."""
    from saltree.batch.graphs import add_cues
    from saltree.datasets.find import pairing_name
    from saltree.datasets.pair import layer_files, layer_paths
    from saltree.viz.inspector.page import write_page
    from saltree.viz.inspector.subject import Subject

    cues = import_cues(cue)
    check_writable(output, ".html", overwrite)
    layers = layer_files({source: pairing_name(Path(source.name))}, reading["layers"])[source]
    check_not_inputs([output], [source, mask, guide, chosen.get("model"), *layer_paths(layers)])
    chosen = with_cues(chosen, cues.values()) | reading | {"layers": layers}
    with command_output(output, "page", overwrite):
        subject = Subject.open(source, guide, mask, **values, **chosen)
        add_cues(subject.graph, cues)
        write_page(subject, output, overwrite)
    print("Wrote", output)
