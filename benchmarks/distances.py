"""Compare the sliced distance with exact EMD: pair by pair, and by the scores of SOH."""

from functools import partial

import numpy as np
from common import chosen_pairs, data_parser, results, score_table

import saltree
from saltree.cues import EMD, SOH, MeanColor, SlicedEMD
from saltree.metrics import Evaluation, score_map


def compare(distances, pair):
    h = saltree.bpt(pair.image)
    regions = saltree.Regions(h)  # one read, so that each exact distance is solved once
    ((i, j),) = regions.peer_pairs()
    between, scores = [], []
    for distance in distances.values():
        between.append(distance(regions, i, j))
        scores.append(
            score_map(saltree.paint(h, SOH(distance)(regions), normalize=True), pair.mask)
        )
    return np.array(between), scores


def main():
    parser = data_parser(__doc__, count=100)
    parser.add_argument("--size", type=int, default=64, help="colors in a signature")
    arguments = parser.parse_args()
    distances = {
        f"exact EMD, {arguments.size} colors": EMD(arguments.size),
        f"sliced, {arguments.size} colors": SlicedEMD(arguments.size),
        "sliced, all colors (the default)": SlicedEMD(),
        "mean color": MeanColor(),
    }
    evaluations, between = {name: Evaluation() for name in distances}, []
    for values, scores in results(
        partial(compare, distances), chosen_pairs(arguments), arguments.jobs
    ):
        between.append(values)
        for evaluation, each in zip(evaluations.values(), scores, strict=True):
            evaluation.add_scores(each)
    print(score_table(evaluations))
    pooled = np.corrcoef(np.hstack(between))[0]
    worst = np.min([np.corrcoef(values)[0] for values in between], axis=0)
    for name, overall, least in list(zip(distances, pooled, worst, strict=True))[1:]:
        print(f"{name}: correlation with exact EMD {overall:.4f}, in the worst image {least:.4f}")


if __name__ == "__main__":
    main()
