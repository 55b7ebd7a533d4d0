"""How well `top_objects` finds whole objects.

A picture has a single object if its mask has exactly one 8-connected part, whatever its size.
Only those pictures are scored. Such a mask may still hold several objects that touch.
"""

from functools import partial

import numpy as np
from common import chosen_pairs, data_parser, results, table
from scipy import ndimage

import saltree
from saltree.metrics import binarize, read_mask

COLUMNS = ["first object's IoU", "its node's IoU", "whole map's IoU", "more than one", "none"]


def has_single_object(pair):
    return ndimage.label(read_mask(pair.mask), np.ones((3, 3)))[1] == 1


def iou(a, b):
    return np.sum(a & b) / np.sum(a | b)


def measure(model, pair):
    truth = read_mask(pair.mask)
    saliency, h = saltree.saliency(pair.image, model, return_graph=True)
    found = saltree.top_objects(h)
    first = [iou(found[0].mask, truth), iou(h.mask(found[0].node), truth)] if found else [0, 0]
    return [*first, iou(binarize(saliency), truth), len(found) > 1, not found]


def main():
    parser = data_parser(__doc__)
    parser.add_argument("--models", nargs="+", default=["dino"])
    arguments = parser.parse_args()
    pairs = chosen_pairs(arguments)
    single = list(filter(has_single_object, pairs))
    if not single:
        parser.error("no mask has exactly one connected part")
    rows = []
    for model in arguments.models:
        means = np.mean(list(results(partial(measure, model), single, arguments.jobs)), axis=0)
        rows.append([model, *(f"{mean:.3f}" for mean in means)])
    print(table([f"{len(single)} of {len(pairs)} pictures", *COLUMNS], rows))


if __name__ == "__main__":
    main()
