"""How much examples/snap_map.py gains over bilinear enlarging of a coarse map.

The coarse maps are the true masks, and the maps of models, each reduced to the means of its cells.
The score is the mean Boundary IoU of what lies above one half.
"""

import runpy
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
from common import chosen_pairs, data_parser, results, table
from PIL import Image

import saltree
from saltree.metrics.boundary_iou import boundary_iou

EXAMPLE = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "snap_map.py"))


def measure(models, pair):
    truth, h = pair.read_mask(), EXAMPLE["small_regions"](pair.image)
    height, width = h.image_shape
    sources = [("true masks", truth.objects, (8, 16, 32))]
    sources += [(model, saltree.saliency(pair.image, model), (16,)) for model in models]
    scores = {}
    for name, fine, factors in sources:
        for factor in factors:
            shape = max(1, round(height / factor)), max(1, round(width / factor))
            coarse = EXAMPLE["reduced"](np.float32(fine), shape)
            bilinear = Image.fromarray(coarse).resize((width, height), Image.Resampling.BILINEAR)
            maps = np.asarray(bilinear), EXAMPLE["snap"](h, coarse, pair.image)
            scores[f"{name}, by {factor}"] = [boundary_iou(each > 0.5, truth) for each in maps]
    return scores


def main():
    parser = data_parser(__doc__)
    parser.add_argument("--models", nargs="*", default=["compact"])
    arguments = parser.parse_args()
    pairs, scores = chosen_pairs(arguments), defaultdict(list)
    for each in results(partial(measure, arguments.models), pairs, arguments.jobs):
        for name, both in each.items():
            scores[name].append(both)
    rows = [[name, *(f"{x:.3f}" for x in np.mean(both, axis=0))] for name, both in scores.items()]
    print(table([f"{len(pairs)} pictures", "bilinear", "snapped"], rows))


if __name__ == "__main__":
    main()
