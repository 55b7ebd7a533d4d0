"""The commands that export and show a hierarchy."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from saltree.cli import options

Source = Annotated[Path, Argument(metavar="IMAGE", help="A picture, or a saved .saltree graph.")]


def graph(
    source: Source,
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help=".saltree, .graphml, .gexf, .json, .dot, .csv or .npz",
        ),
    ],
    model: options.Model = None,
    hierarchy: options.Builder = None,
    n_regions: options.Regions = None,
    cue: options.Cues = None,
    settings: options.Settings = None,
) -> None:
    """Write a picture's scored hierarchy, or convert a saved one."""
    from saltree.io.export import export, export_paths

    export_paths(output)
    h = _scored(
        source,
        cue,
        options.collect(settings, model=model, hierarchy=hierarchy, n_regions=n_regions),
    )
    print("Wrote", *export(h, output))


def inspect(
    source: Source,
    output: Annotated[Path, Option("--output", "-o", metavar="PAGE.html")],
    model: options.Model = None,
    hierarchy: options.Builder = None,
    n_regions: options.Regions = None,
    cue: options.Cues = None,
    settings: options.Settings = None,
) -> None:
    """Write a page that links the picture to its tree. It works offline."""
    from saltree import viz
    from saltree._files import check_writable

    check_writable(output, ".html")
    h = _scored(
        source,
        cue,
        options.collect(settings, model=model, hierarchy=hierarchy, n_regions=n_regions),
    )
    viz.inspect(h, output, title=source.name)
    print("Wrote", output)


def _scored(source: Path, references: list[str] | None, chosen: dict[str, Any]) -> Any:
    """Open the graph, and leave each of the user's cues on it as an attribute."""
    from saltree.cues import score
    from saltree.models import open_graph

    cues = options.import_cues(references)
    h = open_graph(source, **options.with_cues(chosen, cues))
    for cue in cues:
        score(h, cue)
    return h
