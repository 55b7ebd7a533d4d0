"""Fit gPb's weights to the region scores of BSDS500's train split, by an evolution strategy.

Each weight is the product of a factor for its cue and one for its scale. For each image in turn,
the factors' logarithms are pushed both ways in a few random directions, and follow the better side.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import scipy.sparse.linalg  # noqa: F401  (loads its BLAS, so that the thread limit reaches it)
from threadpoolctl import threadpool_limits

from benchmarks.bsds import annotations, image_paths
from saltree.builders.ucm import merge_basins
from saltree.builders.ucm.gpb import WEIGHTS_FILE, Weights, combine
from saltree.builders.ucm.local_cues import local_gradients
from saltree.graph.build import assemble_tree
from saltree.image.working import WorkingPicture
from saltree.metrics import score_segmentation

# Chosen on the val split.
START_CUES, START_SCALES = np.array([1.5, 0.9, 0.9, 0.8]), np.array([0.7, 1.0, 1.3])
START = Weights(
    mpb=0.16 * np.outer(START_SCALES, START_CUES),
    gpb=0.06 * np.outer(START_SCALES, START_CUES),
    spb=np.array(0.015),
)
N_FACTORS = 2 * (len(START_SCALES) + len(START_CUES)) + 1
SPREAD, RATE = 0.25, 0.06
# The altitudes at which each score is to peak, and its weight. They fix the scale of gPb.
GOALS = {"pri": ((0.19, 0.23), 2.0), "covering": ((0.23, 0.28), 1.0), "voi": ((0.28, 0.35), -0.2)}
SAMPLED = np.s_[1::3, 1::3]


def weights_of(logarithms):
    factors = np.exp(logarithms)
    mpb, gpb = (np.outer(*np.split(each, [len(START_SCALES)])) for each in np.split(factors[1:], 2))
    return Weights(START.mpb * mpb, START.gpb * gpb, START.spb * factors[0])


def quality(picture, gradients, references, logarithms):
    contours = combine(gradients, weights_of(logarithms))
    h = assemble_tree(*merge_basins(picture, contours), 100, "leaves")
    scores = {
        altitude: score_segmentation(h.cut(altitude=altitude).graph["labels"][SAMPLED], references)
        for altitude in {altitude for altitudes, _ in GOALS.values() for altitude in altitudes}
    }
    return sum(
        weight * np.mean([getattr(scores[altitude], name) for altitude in altitudes])
        for name, (altitudes, weight) in GOALS.items()
    )


def descend(paths, n_directions):
    """Yield the logarithms of the factors after each image."""
    rng = np.random.default_rng(0)
    logarithms = np.zeros(N_FACTORS)
    for path in rng.permutation(paths):
        picture = WorkingPicture.read(path, None)
        image = picture, local_gradients(picture.planes), [a[SAMPLED] for a in annotations(path)]
        for direction in rng.normal(size=(n_directions, N_FACTORS)):
            ahead, behind = (quality(*image, logarithms + s * direction) for s in (SPREAD, -SPREAD))
            logarithms = logarithms + RATE * (ahead - behind) * direction
        yield logarithms


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds images and groundTruth")
    parser.add_argument("--directions", type=int, default=6, help="to try on each image")
    parser.add_argument("-o", type=Path, default=WEIGHTS_FILE)
    arguments = parser.parse_args()
    with threadpool_limits(1):
        steps = list(descend(image_paths(arguments.data, "train"), arguments.directions))
    weights = weights_of(np.mean(steps[len(steps) // 2 :], axis=0))  # single steps are noisy
    text = json.dumps({name: each.round(5).tolist() for name, each in weights._asdict().items()})
    arguments.o.write_text(text + "\n")
    print(text)


if __name__ == "__main__":
    main()
