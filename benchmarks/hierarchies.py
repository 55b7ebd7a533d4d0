"""Score hierarchies by how well their nodes match true objects."""

from functools import partial

import numpy as np
from common import chosen_pairs, data_parser, results, table
from scipy import ndimage

import saltree
from saltree.builders.base import BUILDERS
from saltree.image.masks import Mask
from saltree.models import get_model

NODE_COUNTS = (5, 10, 20, 50, 100, 200)
GOOD_IOU = 0.7


def objects_of(mask, whole):
    """Return the mask, or each of its connected parts that holds over a tenth of it."""
    if whole:
        return [mask]
    parts, count = ndimage.label(mask, np.ones((3, 3)))
    sizes = np.bincount(parts.ravel())
    return [parts == k for k in range(1, count + 1) if sizes[k] > mask.sum() / 10]


def score_object(regions, mask):
    """Return the IoU of the best node and of the best set of leaves, then the recalls."""
    area, total = regions["area"], mask.sum()
    inside = regions.pool(mask) * area
    iou = inside / (area + total - inside)
    # The best set takes the leaves in the order of their share of the object.
    leaves = np.flatnonzero(regions.is_leaf)
    leaves = leaves[np.argsort(-inside[leaves] / area[leaves])]
    of_sets = inside[leaves].cumsum() / (total + (area - inside)[leaves].cumsum())
    # The top of a tree with k leaves has the root and the children of the last k - 1 merges.
    rank = 2 * (len(regions) - np.append(regions.parent[:-1], len(regions))) + 1
    recalls = [iou[rank <= count].max() >= GOOD_IOU for count in NODE_COUNTS]
    return [iou.max(), of_sets.max(), *recalls, iou.max() >= GOOD_IOU]


def score_image(builders, whole, pair):
    objects = objects_of(Mask.read(pair.mask).objects, whole)
    trees = (saltree.Regions(build(pair.image)) for build in builders)
    return np.array([[score_object(regions, mask) for mask in objects] for regions in trees])


def main():
    parser = data_parser(__doc__)
    parser.add_argument(
        "--hierarchies",
        nargs="+",
        default=["bpt", "object_tree"],
        help="builders, or models for their own trees",
    )
    parser.add_argument("--regions", type=int, default=BUILDERS["object_tree"].n_regions)
    parser.add_argument("--whole", action="store_true", help="each mask is one object")
    arguments = parser.parse_args()
    builders = [
        BUILDERS[name](n_regions=arguments.regions) if name in BUILDERS else get_model(name).builder
        for name in arguments.hierarchies
    ]
    score = partial(score_image, builders, arguments.whole)
    scored = [each for each in results(score, chosen_pairs(arguments), arguments.jobs) if each.size]
    scores = np.concatenate(scored, axis=1)
    recalls = [f"recall in {count} nodes" for count in (*NODE_COUNTS, "all")]
    rows = [
        [name, *(f"{mean:.3f}" for mean in means)]
        for name, means in zip(arguments.hierarchies, scores.mean(axis=1), strict=True)
    ]
    print(table([f"{scores.shape[1]} objects", "best node", "best leaves", *recalls], rows))


if __name__ == "__main__":
    main()
