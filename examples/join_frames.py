"""Join frames
===========

Join the frames of a video in one graph, and measure what the links between them gain.

Usage::

    python join_frames.py IMAGES MASKS [--count N] [--model NAME]

Each picture is made into a short sequence of shifted, cropped and noisy views of it. On 40
pictures of DUTS-TR, with untuned settings, links across the frames raise the S-measure of
``boosted`` by 0.014 ± 0.012, but its MAE gets worse by 0.008 ± 0.005. These frames lack the motion
of real video.
"""

import argparse
from pathlib import Path

import numpy as np

import saltree
from saltree.metrics import score_map

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("images", type=Path)
parser.add_argument("masks", type=Path, help="a PNG file for each picture, with its name")
parser.add_argument("--count", type=int, default=40, help="use so many pictures, evenly spread")
parser.add_argument("--model", default="boosted")
args = parser.parse_args()
rng = np.random.default_rng(0)


def film(picture, mask, n_frames=4, crop=0.85, noise=8):
    """Yield views of a picture as a shaky camera would take them, each with its mask."""
    size = (crop * np.array(mask.shape)).astype(int)
    for _ in range(n_frames):
        top, left = rng.integers(0, mask.shape - size + 1)
        view = np.s_[top : top + size[0], left : left + size[1]]
        frame = picture[view] + rng.normal(0, noise, picture[view].shape)
        yield frame.clip(0, 255).astype(np.uint8), mask[view]


def appearance(region):
    """Color and place. A tenth of the frame counts as much as 10 units of color."""
    return np.append(region.lab, 100 * region.position)


def linked_maps(hierarchies, across):
    """Link each leaf to the leaves most like it, and let their saliencies agree."""
    if across:
        joint = saltree.join(hierarchies)
        saltree.link_nearest(joint, appearance, k=3, across=True, leaves=True)
    else:  # the control: the same k, but within each frame
        copies = [h.copy() for h in hierarchies]
        for h in copies:
            saltree.link_nearest(h, appearance, k=3, leaves=True)
        joint = saltree.join(copies)
    saltree.infer(joint, "saliency", "linked", edges="similar")
    return [saltree.paint(h, "linked", "leaves") for h in saltree.split(joint)]


paths = sorted(args.images.iterdir())
scores = {"alone": [], "within": [], "across": []}
for path in paths[:: max(1, len(paths) // args.count)][: args.count]:
    mask = saltree.read_gray(args.masks / f"{path.stem}.png") > 0.5
    frames, masks = zip(*film(saltree.read_image(path), mask), strict=True)
    scored = [saltree.saliency(frame, args.model, return_graph=True) for frame in frames]
    alone, hierarchies = zip(*scored, strict=True)
    maps = alone, linked_maps(hierarchies, across=False), linked_maps(hierarchies, across=True)
    for name, each in zip(scores, maps, strict=True):
        results = list(map(score_map, each, masks))
        scores[name].append(np.mean([(r.s_measure, r.weighted_f, r.mae) for r in results], axis=0))

# The frames of a sequence are not independent, so the intervals are over sequences.
print(f"{len(scores['alone'])} sequences: S-measure, weighted F, MAE")
for name, rows in scores.items():
    print(f"{name}:", *(f"{mean:.4f}" for mean in np.mean(rows, axis=0)))
for name in ("alone", "within"):
    gains = np.subtract(scores["across"], scores[name])
    margins = 1.96 * gains.std(axis=0, ddof=1) / np.sqrt(len(gains))
    cells = (
        f"{gain:+.4f} ± {margin:.4f}"
        for gain, margin in zip(gains.mean(axis=0), margins, strict=True)
    )
    print(f"across minus {name}:", *cells)
