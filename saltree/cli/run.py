"""The commands ``run`` and ``demo``, which make maps."""

from pathlib import Path
from typing import Annotated

from typer import Context, Option

from saltree.cli import options
from saltree.cli.output import run_plan
from saltree.cli.own_code import Cues, import_cues, with_scoring_cues


def demo(
    output: Annotated[Path, Option("--output", "-o")] = Path("saltree-demo.png"),
    overwrite: options.Overwrite = False,
) -> None:
    """Draw a bundled photo, its regions and its saliency map."""
    from saltree._internal.outputs import command_output
    from saltree.image import demo_photo
    from saltree.viz.figures import overview, save_figure

    with command_output(output, "figure", overwrite):
        save_figure(overview(demo_photo()), output, overwrite=overwrite)
    print(f"Wrote {output}")


def run(
    *,
    context: Context,
    inputs: options.Inputs,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="Where the maps go.")
    ] = None,
    chosen: options.ModelOptions,
    cue: Cues = None,
    reading: options.LayerOptions,
    write_masks: Annotated[
        Path | None, Option(metavar="DIR", help="Also write binary masks.")
    ] = None,
    write_cutouts: Annotated[
        Path | None, Option(metavar="DIR", help="Also write cut-outs with soft edges.")
    ] = None,
    write_objects: Annotated[
        Path | None,
        Option(metavar="DIR", help="Also write a cut-out of each object, to DIR/<stem>/1.png, ..."),
    ] = None,
    write_crops: Annotated[
        Path | None, Option(metavar="DIR", help="Also write crops around the subject.")
    ] = None,
    aspect: Annotated[
        str | None, Option(metavar="W:H", help="The aspect ratio of the crops, such as 16:9.")
    ] = None,
    margin: Annotated[
        float | None,
        Option(help="Room around the subject of a crop, as a share of its size; 0.1 by default."),
    ] = None,
    images: Annotated[
        Path | None,
        Option(metavar="DIR", help="The pictures of saved graphs, for edges at full size."),
    ] = None,
    overwrite: options.Overwrite = False,
    how: options.RunOptions,
) -> None:
    """Write the saliency map of each picture to DIR/<stem>.png."""
    from saltree.batch import plan_maps

    chosen = with_scoring_cues(chosen, import_cues(cue).values())
    plan = plan_maps(
        inputs,
        output,
        write_masks=write_masks,
        write_cutouts=write_cutouts,
        write_objects=write_objects,
        write_crops=write_crops,
        aspect=aspect,
        margin=margin,
        images=images,
        overwrite=overwrite,
        **reading,
        **chosen,
    )
    folders = {"maps": output, "masks": write_masks, "cut-outs": write_cutouts}
    folders |= {"sets of objects": write_objects, "crops": write_crops}
    noun, folder = next((noun, folder) for noun, folder in folders.items() if folder)
    run_plan(context, plan, how, noun, folder)
