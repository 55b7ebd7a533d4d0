"""The command that trains a model."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from saltree.cli import options
from saltree.cli.output import print_scores, progress


def train(
    images: Annotated[Path, Argument(help="A folder of pictures.")],
    masks: Annotated[Path, Argument(help="Their true masks, with the same names.")],
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL.json")],
    cue: options.Cues = None,
    hierarchy: options.Builder = None,
    max_images: Annotated[
        int | None, Option(metavar="N", help="Use so many, evenly spread.")
    ] = None,
    validation: Annotated[float, Option(metavar="SHARE", help="Hold this share out.")] = 0.1,
    settings: options.Settings = None,
    jobs: options.Jobs = None,
) -> None:
    """Fit Kong's logistic model, with any cues of your own beside its four."""
    from saltree import batch, models
    from saltree._files import check_writable

    check_writable(output, ".json")
    chosen = options.collect(settings, hierarchy=hierarchy, max_images=max_images, jobs=jobs)
    cues = [*models.KONG_CUES, *options.import_cues(cue)]
    model = batch.train(images, masks, cues, validation=validation, progress=progress, **chosen)
    models.save_model(model, output)
    print(f"Wrote {output}, fitted on {model.training['images']} images")
    if "validation" in model.training:
        print("On the images held out:")
        print_scores(model.training["validation"])
