"""The command ``label``."""

from pathlib import Path
from typing import Annotated

from typer import Context, Option

from saltree.cli import options
from saltree.cli.output import run_plan


def label(
    *,
    context: Context,
    inputs: options.Inputs,
    output: Annotated[
        Path,
        Option("--output", "-o", metavar="DIR", help="Where the labels go, or one COCO FILE.json."),
    ],
    examples: Annotated[
        tuple[Path, Path],
        Option(
            metavar="IMAGES LABELS",
            help="A picture and its label image, or folders paired by name. LABELS can be COCO "
            "JSON, and only the pictures that have labels are examples.",
        ),
    ],
    ignore_values: Annotated[
        str | None, Option(metavar="VALUES", help="The examples' values that are no label.")
    ] = None,
    model: Annotated[
        str | None, Option(metavar="NAME", help="dino is slower than the default, and better.")
    ] = None,
    n_regions: options.Regions = None,
    settings: options.Settings = None,
    polygons: options.Polygons = False,
    overwrite: options.Overwrite = False,
    how: options.RunOptions,
) -> None:
    """Label each picture as a few examples are labelled, to DIR/<stem>.png."""
    from saltree.batch import plan_labels
    from saltree.datasets import Dataset
    from saltree.datasets.find import find_maps

    images, labels = examples
    # A list of labels takes its own pictures from a folder, and leaves the rest.
    is_listed = images.is_dir() and labels.suffix.lower() != ".json"
    found = list(find_maps(labels).names) if is_listed else labels
    data = Dataset(images, found, ignore_values=ignore_values)
    chosen = options.collect(settings, model=model, n_regions=n_regions)
    plan = plan_labels(inputs, output, data, polygons=polygons, overwrite=overwrite, **chosen)
    run_plan(context, plan, how, "pictures' labels", output)
