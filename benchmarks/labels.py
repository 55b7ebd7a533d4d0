"""Labels from points and from examples: their accuracy and speed.

python -m benchmarks.labels CamVid/test CamVid/testannot points
python -m benchmarks.labels CamVid/test CamVid/testannot classes --examples CamVid/train{,annot}
python -m benchmarks.labels DAVIS/JPEGImages/480p DAVIS/Annotations/480p videos
python -m benchmarks.labels CamVid/test CamVid/testannot walker --count 12
"""

from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
from scipy import ndimage
from skimage.segmentation import random_walker

import saltree
from benchmarks.common import chosen_pairs, data_parser, milliseconds, results, table
from saltree.cues import Likeness

N_CLASSES = VOID = 11  # of CamVid
REACHES = {"without inference": 0, "with inference": 1}


def classes_of(pair):
    return saltree.LabelImage.read(pair.mask, ignore_values=VOID).values


def deepest_points(truth):
    """Return a click at the deepest pixel of each connected part of over 0.2% of the picture."""
    clicks = []
    for label in np.unique(truth[truth >= 0]).tolist():
        parts = ndimage.label(truth == label)[0]
        for number, box in enumerate(ndimage.find_objects(parts), 1):
            if (part := parts[box] == number).sum() > 0.002 * truth.size:
                depth = ndimage.distance_transform_edt(np.pad(part, 1))[1:-1, 1:-1]
                row, column = np.unravel_index(depth.argmax(), depth.shape)
                clicks.append((row + box[0].start, column + box[1].start, label))
    return clicks


def confusion(truth, found):
    pairs = (truth * N_CLASSES + found)[truth >= 0]
    return np.bincount(pairs, minlength=N_CLASSES**2).reshape(N_CLASSES, -1)


def mean_iou(matrices):
    total = np.sum(matrices, axis=0)
    union = total.sum(axis=0) + total.sum(axis=1) - total.diagonal()
    return np.mean(total.diagonal()[union > 0] / union[union > 0])


def street(model, cue, pair):
    """Label one picture from its points, or else from the examples of a cue."""
    photo, truth = saltree.read_image(pair.image), classes_of(pair)
    h, marks = model.build(photo), () if cue else deepest_points(truth)
    return {
        row: confusion(truth, saltree.label(h, marks, examples=cue, reach=reach, guide=photo))
        for row, reach in REACHES.items()
    }


def video(model, folders):
    """Label the later frames whose number ends in 0, each from the first."""
    pairs = [pair for pair in saltree.Dataset(*folders) if pair.name.endswith("0")]
    example = pairs[0].image, pairs[0].read_mask().objects
    cue, scores = Likeness.of([example], model.builder.network.name), []
    for pair in pairs[1:]:
        photo, truth = saltree.read_image(pair.image), pair.read_mask().objects
        saliency, h = saltree.saliency(photo, model, return_graph=True)
        found = {"saliency alone": saliency > 0.5}
        for row, reach in REACHES.items():
            found[row] = saltree.label(h, examples=cue, reach=reach, guide=photo) == 1
        scores.append({row: iou(truth, mask) for row, mask in found.items()})
    return scores


def iou(truth, mask):
    return (truth & mask).sum() / union if (union := (truth | mask).sum()) else 1.0


def report(scores, summary):
    by_row = defaultdict(list)
    for each in scores:
        for key, value in each.items():
            by_row[key].append(value)
    rows = [[key, len(values), f"{summary(values):.3f}"] for key, values in by_row.items()]
    print(table(["", "Pictures", "IoU"], rows))


def walk(photo, clicks):
    seeds = np.zeros(photo.shape[:2], int)
    rows, columns, labels = np.transpose(clicks)
    known, seeds[rows, columns] = np.unique(labels, return_inverse=True)
    seeds[rows, columns] += 1
    # The default solver, "cg_j", is slower on so few seeds, and stops far from the solution.
    return known[random_walker(photo, seeds, mode="bf", channel_axis=-1) - 1]


def against_walker(model, pairs):
    """Compare on the same points, and time 100 clicks of 20 classes."""
    build = model.build
    methods = {
        "build and label": lambda photo, clicks: saltree.label(build(photo), clicks),
        "random_walker": walk,
    }
    cases = [(saltree.read_image(pair.image), classes_of(pair)) for pair in pairs]
    inputs = [(photo, deepest_points(truth)) for photo, truth in cases]
    times = milliseconds([lambda each, f=f: f(*each) for f in methods.values()], inputs, 1)
    rows = []
    for (name, method), time in zip(methods.items(), times, strict=True):
        found = [
            confusion(case[1], method(*each)) for case, each in zip(cases, inputs, strict=True)
        ]
        rows.append([name, f"{time:.0f}", f"{mean_iou(found):.3f}"])
    print(table(["The same points", "ms", "Mean IoU"], rows))

    places = np.random.default_rng(0).integers(cases[0][1].shape, size=(100, 2)).tolist()
    clicks = [(*place, k % 20) for k, place in enumerate(places)]
    steps = {
        "build": lambda each: build(each[0]),
        "label": lambda each: saltree.label(each[1], clicks),
        "random_walker": lambda each: walk(each[0], clicks),
    }
    times = milliseconds(list(steps.values()), [(photo, build(photo)) for photo, _ in cases[:3]])
    print(table(["100 clicks, 20 classes", "ms"], zip(steps, times.round(1), strict=True)))


def main():
    parser = data_parser(__doc__)
    parser.add_argument("task", choices=["points", "classes", "videos", "walker"])
    parser.add_argument("--examples", nargs=2, help="folders, of which [20::37] are the examples")
    parser.add_argument("--model", default=saltree.models.shipped.DEFAULT_MODEL)
    arguments = parser.parse_args()
    model, cue = saltree.models.get_model(arguments.model), None
    if arguments.task == "videos":
        images = sorted(Path(arguments.images).iterdir())[: arguments.count]
        folders = [(each, Path(arguments.masks, each.name)) for each in images]
        scores = results(partial(video, model), folders, arguments.jobs)
        return report([frame for frames in scores for frame in frames], np.mean)
    if arguments.task == "walker":
        return against_walker(model, chosen_pairs(arguments))
    if arguments.task == "classes":
        examples = [
            (pair.image, classes_of(pair)) for pair in saltree.Dataset(*arguments.examples)[20::37]
        ]
        cue = Likeness.of(examples, model.builder.network.name)
    scores = results(partial(street, model, cue), chosen_pairs(arguments), arguments.jobs)
    return report(scores, mean_iou)


if __name__ == "__main__":
    main()
