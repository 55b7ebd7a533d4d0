"""The command that trains a model."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from saltree.cli import options
from saltree.cli.mask_options import IgnoreValues, ObjectValues, mask_values
from saltree.cli.output import print_scores


def train(
    images: Annotated[Path, Argument(help="A folder of pictures or saved graphs.")],
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL.json")],
    masks: Annotated[
        Path | None, Argument(help="Their true masks. Graphs saved with --masks need none.")
    ] = None,
    recipe: Annotated[str, Option(metavar="NAME", help="logistic, boosted or dino.")] = "logistic",
    cue: options.Cues = None,
    hierarchy: options.Builder = None,
    n_regions: options.Regions = None,
    max_images: Annotated[
        int | None, Option(metavar="N", help="Use so many, evenly spread.")
    ] = None,
    validation: Annotated[
        float | None, Option(metavar="SHARE", help="Hold this share out.")
    ] = None,
    object_values: ObjectValues = None,
    ignore_values: IgnoreValues = None,
    settings: options.Settings = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Fit one of the trained models anew, with any cues of your own beside its usual ones."""
    from saltree import models, training
    from saltree._internal.files import check_writable
    from saltree._internal.options import check_choice
    from saltree.training.recipes import RECIPES

    check_writable(output, ".json")
    check_choice("recipe", recipe, ["logistic", *RECIPES])
    chosen = options.collect(
        settings,
        hierarchy=hierarchy,
        n_regions=n_regions,
        max_images=max_images,
        validation=validation,
        jobs=jobs,
        scheduler=scheduler,
        **mask_values(object_values, ignore_values),
    )
    cues = list(options.import_cues(cue).values())
    if recipe == "logistic":
        model = training.train(images, masks, [*models.KONG_CUES, *cues], **chosen)
    else:
        model = training.train_recipe(recipe, images, masks, cues, **chosen)
    models.save_model(model, output)
    print(f"Wrote {output}, fitted on {model.training['images']} images")
    if "validation" in model.training:
        print("On the images held out:")
        print_scores(model.training["validation"])
