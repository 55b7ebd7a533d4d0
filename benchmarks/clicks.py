"""Clicks that `saltree.select` needs, by the standard protocol of interactive segmentation.

Each folder holds one mask for each picture. Gray 128 beside white means "ignore", as in GrabCut.
Each click goes to the middle of the largest error: the pixel that is furthest from its outline.
"""

import argparse
import time
from functools import partial
from itertools import islice

import numpy as np
from common import results, spread, table
from PIL import Image
from scipy import ndimage

import saltree
from saltree import Dataset
from saltree._internal.jit import kernel
from saltree.interactive.marks import two_sided
from saltree.interactive.select.views import views

MOST_CLICKS = 20
GOALS = (0.85, 0.9)
SHOWN = (1, 2, 3, 5, 10, 20)


@kernel
def squared_depths(error):
    """Return each pixel's squared distance to the nearest one outside the error or the picture.

    SciPy's distance transform gives the same, but takes longer than the click that is measured.
    """
    height, width = error.shape
    upright, depths = np.zeros((height + 2, width + 2), np.int32), np.zeros(error.shape, np.int32)
    for y in range(height):
        for x in range(width):
            upright[y + 1, x + 1] = error[y, x] * (upright[y, x + 1] + 1)
    for y in range(height, 0, -1):
        row, below = upright[y], upright[y + 1]
        for x in range(width + 2):
            row[x] = min(row[x], below[x] + 1)
        for x in range(1, width + 1):
            least, gap = row[x] ** 2, 1
            while gap**2 < least:
                least = min(least, gap**2 + min(row[x - gap], row[x + gap]) ** 2)
                gap += 1
            depths[y - 1, x - 1] = least
    return depths


def next_click(chosen, truth, counted=True):
    """Return the click on the deepest pixel of either kind of error, or None if there is none."""
    extra, missed = (squared_depths(e & counted) for e in (chosen & ~truth, truth & ~chosen))
    depths = missed if missed.max() > extra.max() else extra
    row, column = map(int, np.unravel_index(depths.argmax(), depths.shape))
    return (row, column, bool(truth[row, column])) if depths[row, column] else None


def iou(chosen, truth, counted=True):
    return np.count_nonzero(chosen & truth) / max(np.count_nonzero((chosen | truth) & counted), 1)


def session(h, truth, counted=True, *, guide=None, with_box=False, stop=False):
    """Return the IoU after each step, and a step's mean seconds. A box is the first step.

    `select` would go through all the earlier clicks each time, so this takes its steps one by one.
    """
    rows, columns = ndimage.find_objects(truth.view(np.uint8))[0]
    box = np.array([rows.start, columns.start, rows.stop, columns.stop]) if with_box else None
    chosen, ious, start = np.zeros_like(truth), [], time.process_time()

    def clicks():
        while click := next_click(chosen, truth, counted):
            yield from two_sided(truth.shape, [click])

    steps = views(saltree.Regions(h), box, clicks(), guide)
    for view in islice(steps, not with_box, MOST_CLICKS + (not with_box)):
        chosen = view.painted() > 0.5
        ious.append(iou(chosen, truth, counted))
        if stop and ious[-1] >= GOALS[-1]:
            break
    seconds, rest = (time.process_time() - start) / len(ious), np.nan if stop else ious[-1]
    return np.pad(ious, (0, MOST_CLICKS - len(ious)), constant_values=rest), seconds


def measure(arguments, pair):
    colors = np.asarray(Image.open(pair.mask).convert("RGB"))
    counted = (colors != 128).any(axis=2) | (colors.max() < 255)  # DAVIS has objects in dark red
    image = saltree.read_image(pair.image)
    start = time.process_time()
    _, h = saltree.saliency(image, arguments.model, return_graph=True)
    seconds = time.process_time() - start
    truth = colors.any(axis=2) & counted
    guide = h.picture.read_guide(image) if arguments.guide else None
    options = {"guide": guide, "with_box": arguments.box, "stop": arguments.stop}
    return *session(h, truth, counted, **options), seconds


def clicks_needed(ious, goal):
    reached = ious >= goal
    return np.where(reached.any(axis=1), reached.argmax(axis=1) + 1, ious.shape[1]).mean()


def summary(ious):
    mean = ious.mean(axis=0)
    return {
        "objects": len(ious),
        **{f"clicks to {goal}": f"{clicks_needed(ious, goal):.2f}" for goal in GOALS},
        **{f"IoU at {k}": f"{mean[k - 1]:.3f}" for k in SHOWN},
        "largest fall": f"{np.max(mean[:-1] - mean[1:], initial=0):.4f}",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("images")
    parser.add_argument("masks")
    parser.add_argument("--model", default="dino", help="the model whose graph is used")
    parser.add_argument("--guide", action="store_true", help="pass the picture, for closer looks")
    parser.add_argument("--box", action="store_true", help="start with the object's box")
    parser.add_argument("--stop", action="store_true", help="end at IoU 0.9; later IoUs are nan")
    parser.add_argument("--count", type=int, help="use so many, evenly spread")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    pairs = spread(Dataset(arguments.images, arguments.masks), arguments.count)
    measured = results(partial(measure, arguments), pairs, arguments.jobs)
    ious, clicking, model = map(np.array, zip(*measured, strict=True))
    row = summary(ious)
    row["ms a click"] = f"{1000 * np.median(clicking):.1f}"
    row["ms of the model"] = f"{1000 * np.median(model):.0f}"
    print(table(row, [row.values()]))


if __name__ == "__main__":
    main()
