"""What the graph adds to a learned model, on the images held out from its training."""

from dataclasses import replace
from functools import partial

from common import data_parser, evaluate_pairs, score_table

import saltree
from saltree import Dataset
from saltree._internal.parts import walk
from saltree.models import Learned, get_model


def maps(name, path):
    model, image = get_model(name), saltree.read_image(path)
    result, h = saltree.saliency(image, name, return_graph=True)
    paint = partial(saltree.paint, h, how="leaves", guide=image)
    for first in [part for part in walk(model.cue) if isinstance(part, Learned)][1:]:
        sharpened = replace(first, sharpness=model.cue.sharpness)
        yield "first stage on the leaves", paint(sharpened(saltree.Regions(h)))
    if name != "boosted":
        yield "the decoder's saliency on the leaves", paint("decoder_saliency")
    yield "second stage, which sees its context in the graph", paint("probability")
    yield "and inference: the model", result


def with_and_without(learned, name, path):
    image = saltree.read_image(path)
    result, h = saltree.saliency(image, name, return_graph=True)
    yield "the model", result
    saltree.fuse(h, "probability", learned.fusion)
    yield "with a learned energy", saltree.render(h, guide=image)


def main():
    parser = data_parser(__doc__)
    parser.add_argument("--model", choices=["compact", "boosted", "dino"], default="compact")
    parser.add_argument(
        "--learned", action="store_true", help="fit an energy on half of them, and score the rest"
    )
    arguments = parser.parse_args()
    _, held_out = Dataset(arguments.images, arguments.masks).split(0.05)
    make_maps = partial(maps, arguments.model)
    if arguments.learned:
        images, masks = zip(*((each.image, each.mask) for each in held_out[::2]), strict=True)
        learned = saltree.train_fusion(
            arguments.model,
            images,
            masks,
            edge_attributes=[] if arguments.model == "boosted" else ["contour"],
            validation=0,
            jobs=arguments.jobs,
        )
        make_maps, held_out = partial(with_and_without, learned, arguments.model), held_out[1::2]
    print(score_table(evaluate_pairs(make_maps, held_out, arguments.jobs)))


if __name__ == "__main__":
    main()
