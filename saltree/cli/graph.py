"""The commands ``graph`` and ``inspect``, which export and show a hierarchy."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Exit, Option

from saltree._internal.outputs import check_not_inputs, check_writable, command_output
from saltree.cli import options
from saltree.cli.cues import Cues, import_cues, with_cues
from saltree.cli.output import report_results, sum_up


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
        Path | None,
        Option(metavar="DIR", help="True masks: give each node its object_share."),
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
        cues=cues,
        overwrite=overwrite,
        **values,
        **reading,
        **with_cues(chosen, cues.values()),
    )
    check_not_inputs(plan.outputs, [chosen.get("model")])
    done, n_failed = report_results(context, plan.results(**how))
    if output.is_dir():
        sum_up(done, n_failed, plan.passed_over, "graphs", output)
    elif n_failed:
        raise Exit(1)
    else:
        print("Wrote" if done[0].is_new else "Up to date:", *plan.outputs)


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
    from saltree.viz.inspector.data import Subject
    from saltree.viz.inspector.page import write_page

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
