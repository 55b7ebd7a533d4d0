"""What the graph adds to a learned model, on the images held out from its training."""

from dataclasses import replace
from functools import partial

import numpy as np
from common import data_parser, evaluate_pairs, score_table
from PIL import Image

import saltree
from saltree.backbones import DINOv2
from saltree.batch import pair_with_masks
from saltree.cues import Columns
from saltree.models import get_model
from saltree.training.examples import split


def on_the_patch_grid(first, image, shape_columns):
    """Score a square region for each patch, and enlarge those scores bilinearly."""
    grid = DINOv2(device="cpu")(image)
    rows, columns = (np.arange(size) * len(grid) // size for size in image.shape[:2])
    squares = saltree.bpt(
        image, None, start=np.add.outer(rows * len(grid), columns), adjacency="leaves"
    )
    shapes = shape_columns(saltree.Regions(squares))[: len(grid) ** 2]
    odds = first.classifier.decision_function(np.hstack([grid.reshape(len(shapes), -1), shapes]))
    coarse = Image.fromarray(odds.reshape(grid.shape[:2]).astype(np.float32))
    odds = np.asarray(coarse.resize(image.shape[1::-1], Image.Resampling.BILINEAR))
    return 0.5 + 0.5 * np.tanh(first.sharpness * odds / 2)


def maps(name, path):
    model, image = get_model(name), saltree.read_image(path)
    first = replace(model.cue.features.cues[0].cue, sharpness=model.cue.sharpness)
    result, h = saltree.saliency(image, name, return_graph=True)
    if name == "dino":
        yield (
            "first stage on the patch grid",
            on_the_patch_grid(first, image, Columns(first.features.cues[1:])),
        )
    paint = partial(saltree.paint, h, how="leaves", guide=image)
    yield "first stage on the leaves", paint(first(saltree.Regions(h)))
    yield "second stage, which sees its context in the graph", paint("probability")
    yield "and inference: the model", result


def main():
    parser = data_parser(__doc__)
    parser.add_argument("--model", choices=["boosted", "dino"], default="boosted")
    arguments = parser.parse_args()
    _, held_out = split(pair_with_masks(arguments.images, arguments.masks), 0.05)
    print(score_table(evaluate_pairs(partial(maps, arguments.model), held_out, arguments.jobs)))


if __name__ == "__main__":
    main()
