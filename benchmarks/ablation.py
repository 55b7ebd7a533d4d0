"""What the graph adds to a learned model, on its held-out images and on graphics."""

from dataclasses import replace
from functools import partial

from common import data_parser, evaluate_pairs, gathered, results, score_table, spread
from graphics import KINDS, drawn

import saltree
from saltree import Dataset
from saltree._internal.parts import walk
from saltree.image import to_bytes
from saltree.metrics import score_map
from saltree.models import Learned, get_model

SCORES = "max_f", "mae", "s_measure", "iou_at_half"


def maps(name, source):
    model, image = get_model(name), saltree.read_image(source)
    result, h = saltree.saliency(image, name, return_graph=True)
    paint, regions = partial(saltree.paint, h, how="leaves", guide=image), saltree.Regions(h)
    second = replace(model.cue, revision=None)
    for first in [part for part in walk(second) if isinstance(part, Learned)][1:]:
        yield "first stage", paint(replace(first, sharpness=second.sharpness)(regions))
    if name != "boosted":
        yield "the decoder's saliency", paint("decoder_saliency")
    yield "second stage", paint(second(regions))
    if model.cue.revision:
        yield "and the revision", paint("probability")
    yield "and inference on the tree: the model", result
    saltree.fuse(h, "probability", model.replace(fusion="lbp").fusion)
    yield "and between neighbors", saltree.render(h, guide=image)


def of_drawing(name, case):
    rgb, alpha = drawn(*case)
    return {row: score_map(to_bytes(each), alpha > 0.5) for row, each in maps(name, rgb)}


def on_graphics(name, count, jobs):
    cases = [(kind, number) for kind in KINDS for number in range(count)]
    return gathered(results(partial(of_drawing, name), cases, jobs))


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
    parser.add_argument("--drawn", type=int, default=0, help="add so many graphics of each kind")
    arguments = parser.parse_args()
    held_out = spread(Dataset(arguments.images, arguments.masks).split(0.05)[1], arguments.count)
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
    print(score_table(evaluate_pairs(make_maps, held_out, arguments.jobs), SCORES))
    if arguments.drawn:
        print(score_table(on_graphics(arguments.model, arguments.drawn, arguments.jobs), SCORES))


if __name__ == "__main__":
    main()
