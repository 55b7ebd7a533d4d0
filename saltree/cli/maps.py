"""The commands that make maps."""

from pathlib import Path
from typing import Annotated

from typer import Context, Option

from saltree.cli import options
from saltree.cli.layer_options import Layers, Transparency, Unknown, layer_options
from saltree.cli.output import report_results


def demo(
    output: Annotated[Path, Option("--output", "-o")] = Path("saltree-demo.png"),
    overwrite: options.Overwrite = False,
) -> None:
    """Draw a bundled photo, its regions and its saliency map."""
    from saltree._internal.kinds import FIGURE
    from saltree._internal.replacing import check_named
    from saltree.image import demo_photo
    from saltree.viz import overview, save_figure

    check_named(output, FIGURE, overwrite)
    save_figure(overview(demo_photo()), output, overwrite=overwrite)
    print(f"Wrote {output}")


def run(
    context: Context,
    inputs: options.Inputs,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="Where the maps go.")
    ] = None,
    model: options.Model = None,
    hierarchy: options.Builder = None,
    fusion: options.Fusion = None,
    n_regions: options.Regions = None,
    preset: options.Preset = None,
    cue: options.Cues = None,
    layer: Layers = None,
    unknown: Unknown = None,
    transparency: Transparency = None,
    settings: options.Settings = None,
    write_masks: Annotated[
        Path | None, Option(metavar="DIR", help="Also write binary masks.")
    ] = None,
    write_cutouts: Annotated[
        Path | None, Option(metavar="DIR", help="Also write RGBA cut-outs.")
    ] = None,
    images: Annotated[
        Path | None,
        Option(metavar="DIR", help="The pictures of saved graphs, for edges at full size."),
    ] = None,
    redo: options.Redo = False,
    keep: options.Keep = False,
    overwrite: options.Overwrite = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Write the saliency map of each picture to DIR/<stem>.png."""
    from saltree.batch import plan_maps

    chosen = options.collect(
        settings,
        model=model,
        hierarchy=hierarchy,
        fusion=fusion,
        n_regions=n_regions,
        preset=preset,
    )
    chosen = options.with_scoring_cue(chosen, options.import_cues(cue).values())
    plan = plan_maps(
        inputs,
        output,
        write_masks=write_masks,
        write_cutouts=write_cutouts,
        images=images,
        overwrite=overwrite,
        **layer_options(layer, unknown, transparency),
        **chosen,
    )
    folders = {"maps": output, "masks": write_masks, "cut-outs": write_cutouts}
    noun, folder = next((noun, folder) for noun, folder in folders.items() if folder)
    results = plan.results(redo=redo, keep=keep, jobs=jobs, scheduler=scheduler)
    report_results(context, results, plan.passed_over, noun, folder)
