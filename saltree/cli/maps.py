"""The commands that make and score maps."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from saltree.cli import options
from saltree.cli.output import complain, print_scores, progress
from saltree.errors import OptionError


def demo(
    output: Annotated[Path, Option("--output", "-o")] = Path("saltree-demo.png"),
) -> None:
    """Draw a bundled photo, its regions and its saliency map."""
    from saltree.image import demo_photo
    from saltree.viz import overview, save_figure

    save_figure(overview(demo_photo()), output)
    print(f"Wrote {output}")


def run(
    inputs: Annotated[list[Path], Argument(metavar="INPUT...", help="Pictures and folders.")],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="Where the maps go.")],
    model: options.Model = None,
    hierarchy: options.Builder = None,
    fusion: options.Fusion = None,
    n_regions: options.Regions = None,
    preset: options.Preset = None,
    cue: options.Cues = None,
    settings: options.Settings = None,
    masks: Annotated[
        Path | None, Option("--write-masks", metavar="DIR", help="Also write binary masks.")
    ] = None,
    cutouts: Annotated[
        Path | None, Option("--write-cutouts", metavar="DIR", help="Also write RGBA cut-outs.")
    ] = None,
    jobs: options.Jobs = None,
) -> None:
    """Write the saliency map of each picture to DIR/<stem>.png."""
    from saltree import batch

    chosen = options.collect(
        settings,
        model=model,
        hierarchy=hierarchy,
        fusion=fusion,
        n_regions=n_regions,
        preset=preset,
    )
    chosen = options.with_cues(chosen, options.import_cues(cue))
    if cue and not callable(chosen.get("model")):
        raise OptionError("--cue goes with a --model file that was trained with that cue")
    tasks = batch.plan(inputs, output, masks=masks, cutouts=cutouts)
    n_failed = 0
    for result in progress(batch.run(tasks, jobs=jobs, **chosen), len(tasks)):
        if isinstance(result, batch.Failure):
            complain(result)
            n_failed += 1
    print(f"Wrote {len(tasks) - n_failed} of {len(tasks)} maps to {output}")
    if n_failed:
        raise Exit(1)


def evaluate(
    maps: Annotated[Path, Argument(help="A folder of maps, or one map.")],
    masks: Annotated[Path, Argument(help="The true masks, named like the maps.")],
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    rescale: Annotated[bool, Option(help="Stretch each map to 0-1 first.")] = True,
    partial: Annotated[bool, Option("--partial", help="Allow masks that have no map.")] = False,
    images: Annotated[
        Path | None,
        Option(metavar="DIR", help="The pictures: also score by their mean-shift segments."),
    ] = None,
    jobs: options.Jobs = None,
) -> None:
    """Score saliency maps against true masks."""
    from saltree import batch

    pairs = batch.pair_with_masks(maps, masks, partial=partial, noun="map")
    common: dict[str, Any] = {"rescale": rescale, "jobs": jobs, "progress": progress}
    scores = {"images": len(pairs)} | batch.evaluate(pairs, **common).summary()
    if images is not None:
        scores |= batch.evaluate_by_segments(pairs, images, masks, **common)
    if as_json:
        print(json.dumps(scores, indent=2))
    else:
        print_scores(scores)
