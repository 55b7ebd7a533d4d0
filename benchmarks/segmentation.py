"""Score a builder's trees, or a folder of ucm2 files, by the region benchmark of BSDS500."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
from bsds import annotations, image_paths
from common import results, spread, table

from saltree.builders.base import BUILDERS
from saltree.io import from_ucm2
from saltree.metrics import HierarchyScores, score_hierarchy
from saltree.models import get_model

THRESHOLDS = np.arange(1, 100) / 100


def score_image(build, folder, path):
    h = from_ucm2(path, folder / f"{path.stem}.mat", adjacency="leaves") if folder else build(path)
    return score_hierarchy(h, annotations(path), altitudes=THRESHOLDS)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds images and groundTruth")
    parser.add_argument("--split", choices=["train", "val", "test"], default="test")
    parser.add_argument("--hierarchy", choices=["ucm", "object_tree", "dino"], default="ucm")
    parser.add_argument("--ucm2", type=Path, help="score this folder's <image>.mat files")
    parser.add_argument("--count", type=int, help="use so many, evenly spread")
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    paths = spread(image_paths(arguments.data, arguments.split), arguments.count)
    name = arguments.hierarchy
    build = BUILDERS[name]() if name in BUILDERS else get_model(name).builder
    scored = results(partial(score_image, build, arguments.ucm2), paths, arguments.jobs)
    scores = HierarchyScores.joined(scored)
    rows = [
        ["one threshold for all images", *(f"{x:.3f}" for x in scores.best)],
        ["that threshold", *scores.best_scales.values()],
        ["the best for each image", *(f"{x:.3f}" for x in scores.best_per_picture)],
    ]
    print(table([f"{len(paths)} images", "covering", "PRI", "VOI"], rows))


if __name__ == "__main__":
    main()
