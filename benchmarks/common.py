"""What the benchmark scripts share: arguments, timing and tables."""

import argparse
import os
import subprocess
import time
from functools import partial

import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits

from saltree import Dataset, read_image
from saltree._internal.tables import to_markdown
from saltree.image import to_bytes
from saltree.metrics import TITLES, Evaluation, score_map
from saltree.parallel import Workers

os.environ["OMP_NUM_THREADS"] = "1"  # or dino would take all cores, unlike its peer


def data_parser(doc, count=None):
    """Return a parser for a folder of images and a folder of masks."""
    parser = argparse.ArgumentParser(description=doc.splitlines()[0])
    parser.add_argument("images")
    parser.add_argument("masks")
    parser.add_argument("--count", type=int, default=count, help="use so many, evenly spread")
    parser.add_argument("--jobs", type=int, default=2)
    return parser


def spread(items, count):
    return items[:: max(1, len(items) // count)][:count] if count else items


def chosen_pairs(arguments):
    return spread(Dataset(arguments.images, arguments.masks), arguments.count)


def results(function, items, jobs):
    """Map over items in parallel, and raise if any fails."""
    return Workers(jobs, progress=True).map_all(function, items)


def _score_maps(make_maps, pair):
    mask = read_image(pair.mask)
    return {name: score_map(to_bytes(each), mask) for name, each in make_maps(pair.image)}


def evaluate_all(make_maps, arguments):
    return evaluate_pairs(make_maps, chosen_pairs(arguments), arguments.jobs)


def evaluate_pairs(make_maps, pairs, jobs):
    """Score each (name, map) that `make_maps` yields for an image, as if saved in 8 bits."""
    return gathered(results(partial(_score_maps, make_maps), pairs, jobs))


def gathered(scores_of_pictures):
    """Turn a dict of scores by name for each picture into an evaluation for each name."""
    evaluations = {}
    for scores in scores_of_pictures:
        for name, each in scores.items():
            evaluations.setdefault(name, Evaluation()).add_scores(each)
    return evaluations


def ious(regions, masks):
    """Return the IoU of each node with each mask."""
    leaves = regions.picture.grid.enlarge(regions.labels.layers[0])
    size = len(regions.labels.counts)
    hits = regions.gather(np.column_stack([np.bincount(leaves[m], minlength=size) for m in masks]))
    return hits / (regions["area"][:, None] + hits[-1] - hits)


def recalls(iou):
    """Return the share of the thresholds .5, .55, ... .95 that each IoU reaches."""
    return (iou[..., None] >= np.linspace(0.5, 0.95, 10)).mean(axis=-1)


def milliseconds(functions, inputs, rounds=3):
    """Return each function's mean time over the inputs: warm, on one thread, best of the rounds.

    The functions take turns on each input, so that a busy machine slows them alike.
    """
    times = np.empty((rounds, len(inputs), len(functions)))
    with threadpool_limits(1):
        for function in functions:
            function(inputs[0])
        for place in np.ndindex(times.shape):
            start = time.perf_counter()
            functions[place[2]](inputs[place[1]])
            times[place] = time.perf_counter() - start
    return 1000 * times.min(axis=0).mean(axis=0)


def enlarged(photo, megapixels):
    """Return a stand-in for a camera's photo: a small one, enlarged, with sensor noise."""
    scale = (megapixels * 3e6 / photo.size) ** 0.5
    size = round(photo.shape[1] * scale), round(photo.shape[0] * scale)
    large = np.array(Image.fromarray(photo).resize(size, Image.Resampling.LANCZOS))
    generator = np.random.default_rng(0)
    for row in large:
        row[:] = (row + generator.integers(-4, 5, row.shape)).clip(0, 255)
    return large


def start_process(line, folder=None, **environment):
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    environment = os.environ | threads | environment
    return subprocess.Popen(line, cwd=folder, env=environment, stdout=subprocess.DEVNULL)


def run_process(line, folder=None, **environment):
    start = time.perf_counter()
    if start_process(line, folder, **environment).wait():
        raise SystemExit(f"{line} failed")
    return time.perf_counter() - start


def table(header, rows):
    """Return a Markdown table."""
    return to_markdown([list(map(str, line)) for line in (header, *rows)]).rstrip()


def score_table(
    evaluations, keys=("max_f", "otsu_f1_of_mean_pr", "weighted_f", "mae", "s_measure")
):
    summaries = {name: each.summary() for name, each in evaluations.items()}
    rows = [[name, *(f"{scores[key]:.3f}" for key in keys)] for name, scores in summaries.items()]
    return table(["", *(TITLES[key] for key in keys)], rows)
