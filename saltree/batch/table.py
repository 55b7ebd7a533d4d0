"""The features and labels of the nodes of a data set."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from saltree._options import check_flag
from saltree._types import Bools, Floats, Ints
from saltree.analysis.objects import object_share
from saltree.batch.evaluate import Progress, all_results
from saltree.batch.files import Pair
from saltree.cues import Cue
from saltree.graph import Hierarchy, Regions
from saltree.image import ImageLike, read_image
from saltree.metrics import read_mask

#: A region is an object above this share of object pixels, and background below one minus it.
PURITY = 0.8

_LARGE_SHARE, _INNER_CHANCE = 0.02, 0.15


@dataclass(frozen=True, eq=False)
class NodeTable:
    """A row for each node of each image, for a classifier or for outside tools.

    Attributes
    ----------
    features : ndarray of float32, rows x columns
    columns : list of str
    share : ndarray
        The share of the node's pixels that belong to the object.
    weight : ndarray
        The row's weight in training: the node's share of its image.
    image, node : ndarray of int
        The row's place in `images`, and its node id.
    images : list of str
    """

    features: Floats
    columns: list[str]
    share: Floats
    weight: Floats
    image: Ints
    node: Ints
    images: list[str]

    @property
    def labels(self) -> Ints:
        """1 for an object (a share of 0.8 or more), 0 for background (up to 0.2), else -1."""
        return self.labels_at(PURITY)

    def labels_at(self, purity: float) -> Ints:
        return np.select([self.share >= purity, 1 - self.share >= purity], [1, 0], -1)


@dataclass(frozen=True)
class Sampling:
    """Which nodes of which pictures become rows.

    Attributes
    ----------
    all_nodes : bool
        Take inner nodes too.
    per_image : int or None
        Draw so many nodes of each image, larger ones more often, and weigh them all alike.
    empty_every : int or None
        For one image in so many, also take its largest margin without an object, as a picture.
    """

    all_nodes: bool = False
    per_image: int | None = None
    empty_every: int | None = None

    def __post_init__(self) -> None:
        check_flag("all_nodes", self.all_nodes)


class _Rows(NamedTuple):
    features: Floats
    share: Floats
    weight: Floats
    node: Ints
    image: Ints


def tabulate(
    pairs: Sequence[Pair],
    build: Callable[[ImageLike], Hierarchy],
    features: Cue,
    sampling: Sampling,
    jobs: int | None,
    progress: Progress,
) -> NodeTable:
    tasks = [_Task(index, *pair) for index, pair in enumerate(pairs)]
    results = list(all_results(partial(_measure, build, features, sampling), tasks, jobs, progress))
    parts = [part for _, own in results for part in own]
    values, share, weight, node, image = map(np.concatenate, zip(*parts, strict=True))
    return NodeTable(values, results[0][0], share, weight, image, node, list(map(str, pairs)))


class _Task(NamedTuple):
    number: int
    image: Path
    mask: Path

    def __str__(self) -> str:
        return str(self.image)


def _measure(
    build: Callable[[ImageLike], Hierarchy], features: Cue, sampling: Sampling, task: _Task
) -> tuple[list[str], list[_Rows]]:
    rgb, mask = read_image(task.image), read_mask(task.mask)
    regions = Regions(build(rgb))
    parts = [_rows(regions, mask, features, sampling, task.number)]
    if sampling.empty_every and task.number % sampling.empty_every == 0:
        margin = empty_margin(mask)
        if margin is not None:
            parts.append(
                _rows(Regions(build(rgb[margin])), mask[margin], features, sampling, task.number)
            )
    return features.columns(regions), parts


def _rows(regions: Regions, mask: Bools, features: Cue, sampling: Sampling, number: int) -> _Rows:
    kept = np.flatnonzero(regions.is_leaf | sampling.all_nodes)
    weight = regions["area"][kept] / regions["area"][-1]
    if sampling.per_image is not None:
        # The cap keeps the few huge nodes from taking every draw; leaves make the map.
        chance = np.minimum(weight, _LARGE_SHARE) * np.where(
            regions.is_leaf[kept], 1, _INNER_CHANCE
        )
        marks = (
            np.arange(sampling.per_image) + np.random.default_rng(number).random()
        ) / sampling.per_image
        drawn, weight = np.unique(
            np.searchsorted(chance.cumsum() / chance.sum(), marks), return_counts=True
        )
        kept, weight = kept[drawn], weight / sampling.per_image
    table = features(regions).reshape(len(regions), -1)[kept].astype(np.float32)
    share = object_share(regions, mask)[kept]
    return _Rows(table, share, weight, regions.nodes[kept], np.full(len(kept), number))


def empty_margin(mask: Bools) -> tuple[slice, slice] | None:
    """Return a picture-shaped part of the widest margin beside the object, if that is large."""
    options = []
    for axis, size in enumerate(mask.shape):
        filled = np.flatnonzero(mask.any(axis=1 - axis))
        for start, stop in ((0, filled[0]), (filled[-1] + 1, size)) if len(filled) else ():
            length = min(mask.shape[1 - axis], (stop - start) * 3 // 2)
            middle = (mask.shape[1 - axis] - length) // 2
            across, along = slice(start, stop), slice(middle, middle + length)
            options.append((stop - start, (across, along) if axis == 0 else (along, across)))
    width, margin = max(options, key=lambda option: option[0], default=(0, None))
    return margin if width >= min(mask.shape) / 3 else None
