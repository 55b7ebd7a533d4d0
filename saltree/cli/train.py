"""The commands that train a model, and a decoder."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from saltree._internal.outputs import check_not_inputs, check_writable, command_output
from saltree.cli import options
from saltree.cli.output import print_scores
from saltree.cli.own_code import Cues, import_cues, import_if_own, with_cues
from saltree.errors import OptionError

_FUSION_SETTINGS = ("steps", "kinds", "attributes", "edge_attributes")


def train(
    *,
    images: Annotated[Path, Argument(help="A folder of pictures or saved graphs.")],
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL.json")],
    masks: Annotated[
        Path | None, Argument(help="Their true masks. Graphs saved with --masks need none.")
    ] = None,
    recipe: Annotated[
        str | None, Option(metavar="NAME", help="logistic (the default), compact, boosted or dino.")
    ] = None,
    base: Annotated[
        str | None,
        Option(metavar="MODEL", help="Keep this model frozen, and fit a head for --cue on top."),
    ] = None,
    fit_fusion: Annotated[
        bool, Option("--fit-fusion", help="Fit the inference of --base, instead of a head.")
    ] = False,
    seed: Annotated[int | None, Option(metavar="N", help="For all that is random.")] = None,
    cue: Cues = None,
    hierarchy: options.Builder = None,
    n_regions: options.Regions = None,
    max_images: Annotated[
        int | None, Option(metavar="N", help="Use so many, evenly spread.")
    ] = None,
    validation: Annotated[
        float | None, Option(metavar="SHARE", help="Hold this share out.")
    ] = None,
    values: options.MaskOptions,
    reading: options.LayerOptions,
    settings: options.Settings = None,
    overwrite: options.Overwrite = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Fit a model anew, or a head on top of one, with any cues of your own."""
    from saltree import models, training
    from saltree._internal.options import check_choice
    from saltree.models.shipped import is_model_file
    from saltree.training.two_stages import RECIPES

    check_writable(output, ".json", overwrite)
    check_not_inputs([output], [base, masks, *(each.source for each in reading["layers"].values())])
    check_choice("recipe", recipe or "logistic", ["logistic", *RECIPES])
    chosen = options.collect(
        settings,
        hierarchy=hierarchy,
        n_regions=n_regions,
        max_images=max_images,
        validation=validation,
        seed=seed,
        jobs=jobs,
        scheduler=scheduler,
        **reading,
        **values,
    )
    cues = list(import_cues(cue).values())
    rebuilds = any(each is not None for each in (recipe, hierarchy, n_regions))
    with command_output(output, "model", overwrite, images):
        if fit_fusion:
            stray = options.collect(settings).keys() - set(_FUSION_SETTINGS)
            is_cue_unused = cues and not is_model_file(base)
            if base is None or rebuilds or stray or is_cue_unused:
                raise OptionError(
                    "--fit-fusion keeps the builder and the cue of --base, so it needs that, and "
                    "takes no --recipe, --hierarchy or --n-regions; "
                    f"--set takes {', '.join(_FUSION_SETTINGS)}"
                )
            frozen = with_cues({"model": import_if_own("--base", base)}, cues)["model"]
            model = training.train_fusion(frozen, images, masks, **chosen)
        elif base is not None:
            if rebuilds or settings:
                raise OptionError("--base keeps all of its own settings, and takes only --cue")
            frozen = with_cues({"model": import_if_own("--base", base)}, cues)["model"]
            model = training.train_head(frozen, images, masks, cues, **chosen)
        elif recipe in (None, "logistic"):
            model = training.train(images, masks, [*models.KONG_CUES, *cues], **chosen)
        else:
            model = training.train_recipe(str(recipe), images, masks, cues, **chosen)
        models.save_model(model, output, overwrite=overwrite)
    print(f"Wrote {output}, fitted on {model.training['images']} images")
    if "validation" in model.training:
        print("On the images held out:")
        print_scores(model.training["validation"])


def train_decoder(
    *,
    images: Annotated[Path, Argument(help="A folder of pictures.")],
    masks: Annotated[Path, Argument(help="The masks of their salient objects.")],
    output: Annotated[Path, Option("--output", "-o", metavar="DECODER.onnx")],
    instances: Annotated[
        tuple[Path, Path] | None,
        Option(metavar="IMAGES JSON", help="More pictures, with all objects in COCO's format."),
    ] = None,
    segmentations: Annotated[
        tuple[Path, Path] | None,
        Option(metavar="IMAGES TRUTH", help="More pictures, with .mat files as in BSDS500."),
    ] = None,
    steps: Annotated[int | None, Option(metavar="N", help="The number of batches.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Decides all that is random.")] = None,
    validation: Annotated[
        float | None, Option(metavar="SHARE", help="Hold this share of the masks out.")
    ] = None,
    work: Annotated[
        Path | None, Option(metavar="FOLDER", help="Keep the views and the checkpoint here.")
    ] = None,
    backbone: Annotated[
        str | None, Option(metavar="NAME", help="compact2, dino, or a folder of DINOv2's weights.")
    ] = None,
    values: options.MaskOptions,
    overwrite: options.Overwrite = False,
    jobs: options.Jobs = None,
) -> None:
    """Train the network behind object_tree's contours. Run it again to go on after a stop."""
    from saltree import training

    chosen = options.collect(
        None,
        instances=instances,
        segmentations=segmentations,
        steps=steps,
        seed=seed,
        validation=validation,
        work=work,
        backbone=backbone,
        jobs=jobs,
        **values,
    )
    with command_output(output, "decoder", overwrite, images):
        record = training.train_decoder(images, masks, output, overwrite=overwrite, **chosen)
    print(f"Wrote {output}, fitted on {record['masks']} masks")
    if "validation" in record:
        print("Its saliency on the images held out:")
        print_scores(record["validation"])
