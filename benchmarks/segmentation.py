"""Score a builder's trees, or a folder of ucm2 files, by the region benchmark of BSDS500."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
from bsds import annotations, image_paths
from common import results, spread, table
from scipy.io import loadmat
from skimage.measure import label

from saltree.builders.base import BUILDERS
from saltree.io import to_ucm2
from saltree.metrics import score_segmentation
from saltree.models import get_model

THRESHOLDS = np.arange(1, 100) / 100
SIGNS = np.array([1, 1, -1])  # the variation of information is best when low


def score_image(build, folder, path):
    """Return thresholds x (covering, PRI, VOI), and the weight of each score in its mean."""
    ucm2 = loadmat(folder / f"{path.stem}.mat")["ucm2"] if folder else to_ucm2(build(path))
    references = annotations(path)
    # Thresholds between the same two altitudes give the same regions.
    steps = np.unique(ucm2).searchsorted(THRESHOLDS, "right")
    _, firsts, which = np.unique(steps, return_index=True, return_inverse=True)
    scores = [
        score_segmentation(label(ucm2 <= threshold, connectivity=2)[1::2, 1::2], references)
        for threshold in THRESHOLDS[firsts]
    ]
    # Covering pools the pixels of all annotations. The other two count each image once.
    return np.array(scores)[which], [len(references) * references[0].size, 1, 1]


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
    scores, weights = map(np.array, zip(*scored, strict=True))
    gains = SIGNS * scores * (weights / weights.sum(axis=0))[:, None]
    common = gains.sum(axis=0)
    rows = [
        ["one threshold for all images", *(f"{x:.3f}" for x in SIGNS * common.max(axis=0))],
        ["that threshold", *THRESHOLDS[common.argmax(axis=0)]],
        ["the best for each image", *(f"{x:.3f}" for x in SIGNS * gains.max(axis=1).sum(axis=0))],
    ]
    print(table([f"{len(paths)} images", "covering", "PRI", "VOI"], rows))


if __name__ == "__main__":
    main()
