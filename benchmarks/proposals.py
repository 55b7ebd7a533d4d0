"""The average recall of `saltree.proposals`, and their time beside that of building the tree.

Each mask is one object. Its recall is the share of the thresholds .5, .55, ... .95 that the IoU of
its best proposal reaches.
"""

import time
from functools import partial

import numpy as np
from common import chosen_pairs, data_parser, ious, recalls, results, table

import saltree
from saltree.backbones.network import NETWORKS
from saltree.metrics import read_mask

COUNTS = (1, 10, 100)
N_LEAVES = 500


def score(h, found, mask):
    """Return the recall in the first so many proposals, and in all nodes."""
    regions = saltree.Regions(h)
    recall = recalls(ious(regions, [mask])[:, 0])
    ranked = recall[[regions.row(each.node) for each in found]]
    return [*(ranked[:count].max() for count in COUNTS), recall.max()]


def measure(name, pair):
    rgb, start = saltree.read_image(pair.image), time.process_time()
    if name in NETWORKS:
        h = saltree.object_tree(rgb, N_LEAVES, backbone=name)
    else:
        h = getattr(saltree, name)(rgb, n_regions=N_LEAVES)
    built = time.process_time()
    found = saltree.proposals(h, max(COUNTS))
    share = (time.process_time() - built) / (built - start)
    return *score(h, found, read_mask(pair.mask)), share


def main():
    parser = data_parser(__doc__)
    parser.add_argument("--trees", nargs="+", default=["compact2"], help="networks, bpt or ucm")
    arguments = parser.parse_args()
    pairs, rows = chosen_pairs(arguments), []
    for name in arguments.trees:
        found = np.array(list(results(partial(measure, name), pairs, arguments.jobs)))
        figures = *found[:, :-1].mean(axis=0), np.median(found[:, -1])
        rows.append([name, *(f"{each:.3f}" for each in figures)])
    columns = [f"in {count}" for count in (*COUNTS, "all nodes")]
    print(table([f"{len(pairs)} objects", *columns, "time over the build's"], rows))


if __name__ == "__main__":
    main()
