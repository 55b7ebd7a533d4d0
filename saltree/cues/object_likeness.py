"""The cue that ranks proposals: how well a region is likely to match a whole object."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from saltree._internal.numerics import logistic, one_thread
from saltree._internal.types import Array, Floats
from saltree.cues.base import Cue
from saltree.cues.features.shape import Shape
from saltree.graph import Regions
from saltree.graph.schema import DECODER_SALIENCY, EMBEDDING, SIGMA_CONTOUR, TREE

WEIGHTS_FILE = Path(__file__).with_suffix(".npz")
_SHAPE = (
    "y", "off_center_x", "top", "bottom", "height", "width",
    "fill", "border_share", "sides", "share_of_parent",
)  # fmt: skip


@dataclass(frozen=True)
class ObjectLikeness(Cue):
    """How well a region is likely to match a whole object, salient or not, in 0-1.

    A small perceptron reads the region's size, place and form, and compares the edges along its
    outline with those inside it and with those to its sibling. A part of an object scores low,
    and so does a group of objects. This is what `saltree.proposals` ranks by.

    Needs a merge tree. Reads the ``weight`` and ``boundary`` of the leaves' edges, ``lab``, what
    `Shape` reads, and ``embedding`` and ``decoder_saliency`` if the graph has them. Of an embedding
    it uses only distances, so it serves any network.

    Notes
    -----
    ``recipes/object_likeness.py`` fitted it on the trees of the shipped networks and of
    `saltree.bpt`, for 420 pictures of COCO and 140 drawn pictures of scattered things.

    Examples
    --------
    >>> import numpy as np, saltree
    >>> h = saltree.bpt(np.hypot(*np.ogrid[-40:40, -40:40]) < 15, 2)
    >>> int(saltree.score(h, saltree.cues.ObjectLikeness()).argmax()) == h.region_at(40, 40)
    True
    """

    def compute(self, regions: Regions) -> Floats:
        regions.require("the cue ObjectLikeness", TREE)
        w = _weights()
        with one_thread("numpy"):
            hidden = (measure(regions) @ w["hidden"] + w["hidden_bias"]).clip(0)
            return logistic(hidden @ w["output"] + w["output_bias"])


@cache
def _weights() -> dict[str, Floats]:
    with np.load(WEIGHTS_FILE) as arrays:
        return dict(arrays)


def measure(regions: Regions) -> Floats:
    """Return the perceptron's inputs, a row for each region. Its weights fit this order."""
    shape, area, count = Shape().measure(regions), regions["area"].clip(1), len(regions)
    rows, parent = np.arange(count), np.append(regions.parent[:-1], count - 1)
    sibling = np.append(np.bincount(parent[:-1], rows[:-1])[parent[:-1]] - rows[:-1], count - 1)
    larger_child = np.zeros(count)
    np.maximum.at(larger_child, parent[:-1], area[:-1])

    edges = regions.adjacency.among(regions.is_leaf)
    first, second, length = edges.first, edges.second, edges.nonnegative("boundary")
    closing = regions.common_ancestor(first, second)

    def totals(values: Floats) -> Floats:
        """Sum along each region's outline, the seam between its children, and all seams in it."""
        seam = np.bincount(closing, values, count)
        outline = np.bincount(first, values, count) + np.bincount(second, values, count) - 2 * seam
        return np.array([regions.over_descendants(outline), seam, regions.over_descendants(seam)])

    lengths = totals(length).clip(0.5)
    columns: list[Array] = [
        *(shape[name] for name in _SHAPE),
        *np.log([area / area[-1], shape["raggedness"].clip(1)]),
        *_ellipses(regions),
        larger_child / area,
        lengths[1, parent] / np.maximum(lengths[0], lengths[1, parent]),
        lengths[1] / np.sqrt(area),
        np.full(count, EMBEDDING in regions.data[0]),
    ]
    contour = -SIGMA_CONTOUR * np.log(edges["weight"].clip(np.exp(-1 / SIGMA_CONTOUR), 1))
    steps = [contour]
    saliency = _optional(regions, DECODER_SALIENCY)
    for means in regions["lab"] / 30, _optional(regions, EMBEDDING), saliency:
        steps.append(_norms(means[first] - means[second]))
        from_whole = _norms(means - means[-1])
        squares = regions.over_descendants(regions.is_leaf * area * from_whole**2) / area
        spread = np.sqrt((squares - from_whole**2).clip(0))
        columns += [from_whole, spread, _norms(means - means[sibling.astype(int)])]
    for step in steps:
        outline, seam, inside = np.sqrt(totals(length * step).clip(0) / lengths)
        columns += [outline, seam, seam[parent], inside, np.full(count, inside[-1])]
    mass = saliency[:, 0] * area
    return np.array([*columns, saliency[:, 0], mass / (mass[-1] + 1)], np.float32).T


def _optional(regions: Regions, name: str) -> Floats:
    """Return an attribute as columns, or one column of zeros if the graph lacks it."""
    values = regions[name] if name in regions.data[0] else np.zeros(len(regions))
    return values.reshape(len(regions), -1)


def _norms(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)))


def _ellipses(regions: Regions) -> list[Floats]:
    """Tell by second moments how unlike an ellipse each region is, how long, and how upright."""
    label, row, start, stop = regions.labels.runs[:, regions.labels.runs[0] >= 0]
    y, x, run = row + 0.5, (start + stop) / 2, (stop - start).astype(float)
    powers = 1, y, x, y * y + 1 / 12, x * x + run * run / 12, x * y
    sums = regions.gather(np.column_stack([np.bincount(label, run * each) for each in powers]))
    _, y, x, yy, xx, xy = sums.T / sums[:, 0]
    yy, xx, xy = yy - y * y, xx - x * x, xy - x * y
    extent = np.sqrt(yy * xx - xy * xy)
    filled = sums[:, 0] / (4 * np.pi * extent)  # 1 for an ellipse, and less for any other form
    return [np.log(1.01 - filled), np.log((yy + xx) / extent), (yy - xx) / (yy + xx)]
