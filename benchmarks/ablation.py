"""What the graph adds to a learned model, on the images held out from its training."""

from dataclasses import replace
from functools import partial

from common import data_parser, evaluate_pairs, score_table

import saltree
from saltree._internal.parts import walk
from saltree.batch import pair_with_masks
from saltree.models import Learned, get_model
from saltree.training.examples import split


def maps(name, path):
    model, image = get_model(name), saltree.read_image(path)
    _, first = (part for part in walk(model.cue) if isinstance(part, Learned))
    result, h = saltree.saliency(image, name, return_graph=True)
    paint = partial(saltree.paint, h, how="leaves", guide=image)
    sharpened = replace(first, sharpness=model.cue.sharpness)
    yield "first stage on the leaves", paint(sharpened(saltree.Regions(h)))
    if name == "dino":
        yield "the decoder's saliency on the leaves", paint("decoder_saliency")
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
