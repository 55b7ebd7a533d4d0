"""The features and labels of the nodes of a data set."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from PIL import Image

from saltree._internal.options import check_count, check_flag
from saltree._internal.types import Bytes, Floats, Ints
from saltree.cues import Cue
from saltree.datasets import Example
from saltree.errors import DatasetError
from saltree.graph import Hierarchy, Regions
from saltree.graph.operations.paint import working_map
from saltree.image import ImageLike, Picture
from saltree.image.masks import Mask
from saltree.models.saliency import blaming_builder
from saltree.parallel import Workers
from saltree.training.data import shares
from saltree.training.decoder.views import empty_margin, staged
from saltree.training.graphs import TrainingGraphs

#: A region is an object above this share of object pixels, and background below one minus it.
PURITY = 0.8

_LARGE_SHARE, _INNER_CHANCE = 0.02, 0.15


@dataclass(frozen=True, eq=False)
class NodeTable:
    """A row for each node of each image, for a classifier or for outside tools.

    A node whose pixels are all ignored by the mask has no row.

    Parameters
    ----------
    features : ndarray of float32, rows x columns
        The values of the cues.
    columns : list of str
        The name of each column.
    share : ndarray
        The share of the node's counted pixels that belong to the object.
    weight : ndarray
        The row's weight in training: the node's share of its image's counted pixels.
    image, node : ndarray of int
        The row's place in `images`, and its node id.
    images : list of str
        The path of each picture or saved graph.

    Examples
    --------
    >>> import numpy as np
    >>> ids, share = np.arange(3), np.array([0.9, 0.5, 0.1])
    >>> NodeTable(np.ones((3, 1)), ["one"], share, np.ones(3), ids * 0, ids, ["a.jpg"]).labels
    array([ 1, -1,  0])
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
        return labels_at(self.share, PURITY)


def labels_at(share: Floats, purity: float) -> Ints:
    """Return 1 or 0 for each region that has this share of its pixels in one class, else -1."""
    return np.select([share >= purity, 1 - share >= purity], [1, 0], -1)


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
    gray_every : int or None
        For one image in so many, also take it in gray. That needs a picture without layers.
    staged_every : int or None
        For one image in so many, also take a product, a drawing, a plain backdrop or a close-up.
        That needs a picture without layers, and a mask that ignores nothing.
    """

    all_nodes: bool = False
    per_image: int | None = None
    empty_every: int | None = None
    gray_every: int | None = None
    staged_every: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        check_flag("all_nodes", self.all_nodes)
        check_count("seed", self.seed, least=0)


class _Rows(NamedTuple):
    features: Floats
    share: Floats
    weight: Floats
    node: Ints
    image: Ints


def tabulate(
    examples: Sequence[Example],
    graphs: TrainingGraphs,
    features: Cue,
    sampling: Sampling,
    workers: Workers,
) -> NodeTable:
    tasks = [_Task(number, example) for number, example in enumerate(examples)]
    parts: list[_Rows] = []
    names: list[str] = []
    measured = workers.map_all(partial(_measure, graphs, features, sampling), tasks)
    for task, (columns, own) in zip(tasks, measured, strict=True):
        if names and columns != names:
            raise DatasetError(f"the cues give other columns for {task} than for {tasks[0]}")
        names = columns
        parts += own
    values, share, weight, node, image = map(np.concatenate, zip(*parts, strict=True))
    return NodeTable(values, names, share, weight, image, node, list(map(str, examples)))


class _Task(NamedTuple):
    number: int
    example: Example

    def __str__(self) -> str:
        return str(self.example)


def _measure(
    graphs: TrainingGraphs, features: Cue, sampling: Sampling, task: _Task
) -> tuple[list[str], list[_Rows]]:
    example = task.example
    source, mask = example.read_image(), example.read_mask() if example.mask else None
    with nullcontext() if isinstance(source, Hierarchy) else blaming_builder():
        regions = graphs.regions(source)
        parts = [_rows(regions, *shares(regions, mask), features, sampling, task.number)]
    for picture, truth in _variants(source, regions, mask, graphs, sampling, task.number):
        other = graphs.regions(Picture.read(picture))
        nothing = np.zeros(len(other))
        share, counted = (nothing, nothing + 1) if truth is None else shares(other, truth)
        parts.append(_rows(other, share, counted, features, sampling, task.number))
    return features.columns(regions), parts


def _variants(
    source: Picture | Hierarchy,
    regions: Regions,
    mask: Mask | None,
    graphs: TrainingGraphs,
    sampling: Sampling,
    number: int,
) -> Iterator[tuple[ImageLike, Mask | None]]:
    """Yield the further pictures that an image gives, each with its mask if it has an object."""

    def is_due(every: int | None) -> bool:
        return every is not None and number % every == 0

    def colors(picture: Picture) -> Bytes:
        return picture.exposed() if graphs.auto_exposure else picture.rgb

    if is_due(sampling.empty_every):
        # An ignored pixel is not known to be background, so a margin holds none.
        if isinstance(source, Hierarchy) or mask is None:
            share, counted = shares(regions, mask)
            taken = working_map(regions, share * counted + (1 - counted), "leaves") > 1 - PURITY
        else:
            taken = mask.objects if mask.counted is None else mask.objects | ~mask.counted
        if margin := empty_margin(taken):
            kept = regions.picture
            image = Picture(kept.rgb, kept.layers) if isinstance(source, Hierarchy) else source
            yield image[margin], None
    if isinstance(source, Hierarchy) or regions.picture.layers or mask is None:
        return
    if is_due(sampling.gray_every):
        yield np.asarray(Image.fromarray(colors(source)).convert("L")), mask
    if is_due(sampling.staged_every) and mask.counted is None:
        random = np.random.default_rng([number, sampling.seed])
        rgb, objects = staged(colors(source), mask.objects, random)
        yield rgb, Mask(objects)


def _rows(
    regions: Regions, share: Floats, counted: Floats, features: Cue, sampling: Sampling, number: int
) -> _Rows:
    area = regions["area"] * counted
    kept = np.flatnonzero((regions.is_leaf | sampling.all_nodes) & (area > 0))
    weight = area[kept] / area[-1]
    if sampling.per_image is not None and kept.size:
        # The cap keeps a few huge nodes from taking every draw. Leaves are drawn more often than
        # inner nodes, since the map is painted from them.
        chance = np.minimum(weight, _LARGE_SHARE)
        chance[~regions.is_leaf[kept]] *= _INNER_CHANCE
        start = np.random.default_rng([number, sampling.seed]).random()
        marks = (np.arange(sampling.per_image) + start) / sampling.per_image
        drawn = kept[np.searchsorted(chance.cumsum() / chance.sum(), marks)]
        kept, counts = np.unique(drawn, return_counts=True)
        weight = counts / sampling.per_image
    table = features(regions).reshape(len(regions), -1)[kept].astype(np.float32)
    return _Rows(table, share[kept], weight, regions.nodes[kept], np.full(len(kept), number))
