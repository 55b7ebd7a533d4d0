"""The command that trains the decoder of the object tree."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from saltree.cli import options
from saltree.cli.mask_options import IgnoreValues, ObjectValues, mask_values
from saltree.cli.output import print_scores


def train_decoder(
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
        str | None, Option(metavar="NAME", help="compact, dino, or a folder with DINOv2's weights.")
    ] = None,
    object_values: ObjectValues = None,
    ignore_values: IgnoreValues = None,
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
        **mask_values(object_values, ignore_values),
    )
    record = training.train_decoder(images, masks, output, **chosen)
    print(f"Wrote {output}, fitted on {record['masks']} masks")
    if "validation" in record:
        print("Its saliency on the images held out:")
        print_scores(record["validation"])
