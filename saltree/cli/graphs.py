"""The commands that export and show a hierarchy."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from saltree.cli import options
from saltree.errors import OptionError

Source = Annotated[Path, Argument(metavar="IMAGE", help="A picture, or a saved .saltree graph.")]
_FORMATS = ".saltree, .graphml, .gexf, .json, .dot, .csv or .npz"


def graph(
    source: Source,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help=_FORMATS)],
    model: options.Model = None,
    hierarchy: options.Builder = None,
    fusion: options.Fusion = None,
    n_regions: options.Regions = None,
    cue: options.Cues = None,
    settings: options.Settings = None,
) -> None:
    """Write a picture's scored hierarchy, or convert a saved one."""
    from saltree.io.export import export, export_paths

    inputs = {source.resolve(), Path(model or source).resolve()}
    if any(path.resolve() in inputs for path in export_paths(output)):
        raise OptionError(f"{output} is also an input; write to another file")
    chosen = options.collect(
        settings, model=model, hierarchy=hierarchy, fusion=fusion, n_regions=n_regions
    )
    print("Wrote", *export(_scored(source, cue or [], chosen), output))


def inspect(
    source: Source,
    output: Annotated[Path, Option("--output", "-o", metavar="PAGE.html")],
    model: options.Model = None,
    hierarchy: options.Builder = None,
    fusion: options.Fusion = None,
    n_regions: options.Regions = None,
    cue: options.Cues = None,
    settings: options.Settings = None,
) -> None:
    """Write a page that links the picture to its tree. It works offline."""
    from saltree import viz

    chosen = options.collect(
        settings, model=model, hierarchy=hierarchy, fusion=fusion, n_regions=n_regions
    )
    viz.inspect(_scored(source, cue or [], chosen), output, title=source.name)
    print("Wrote", output)


def _scored(source: Path, references: list[str], chosen: dict[str, Any]) -> Any:
    """Open the graph, and leave each of the user's cues on it under the name given."""
    from saltree.cues import score
    from saltree.errors import CueError, SaltreeError
    from saltree.models import open_graph

    cues = options.import_cues(references)
    h = open_graph(source, **options.with_cues(chosen, cues))
    for reference, cue in zip(references, cues, strict=True):
        name = reference.rpartition(":")[2]
        if any(name in data for data in h.nodes.values()):
            raise OptionError(f"--cue {reference}: the graph already has an attribute {name!r}")
        try:
            score(h, cue, name)
        except SaltreeError:
            raise
        except Exception as error:  # the user's code can raise anything
            raise CueError(f"--cue {reference}: {type(error).__name__}: {error}") from error
    return h
