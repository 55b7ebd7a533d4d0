"""The features and labels of the nodes of a data set."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from saltree._types import Floats, Ints
from saltree.analysis.objects import object_share
from saltree.batch.evaluate import Progress, all_results
from saltree.batch.files import Pair
from saltree.cues import Cue
from saltree.graph import Hierarchy, Regions
from saltree.image import ImageLike

#: A region is an object above this share of object pixels, and background below one minus it.
PURITY = 0.8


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
        The node's share of its image.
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
        return np.select([self.share >= PURITY, 1 - self.share >= PURITY], [1, 0], -1)


class _Rows(NamedTuple):
    columns: list[str]
    features: Floats
    share: Floats
    weight: Floats
    node: Ints


def tabulate(
    pairs: Sequence[Pair],
    build: Callable[[ImageLike], Hierarchy],
    features: Cue,
    all_nodes: bool,
    jobs: int | None,
    progress: Progress,
) -> NodeTable:
    parts = list(all_results(partial(_rows, build, features, all_nodes), pairs, jobs, progress))
    columns, *arrays = zip(*parts, strict=True)
    values, share, weight, node = map(np.concatenate, arrays)
    image = np.repeat(np.arange(len(parts)), [len(part.node) for part in parts])
    return NodeTable(values, columns[0], share, weight, image, node, list(map(str, pairs)))


def _rows(
    build: Callable[[ImageLike], Hierarchy], features: Cue, all_nodes: bool, pair: Pair
) -> _Rows:
    regions = Regions(build(pair.image))
    kept = regions.is_leaf | all_nodes
    return _Rows(
        features.columns(regions),
        features(regions).reshape(len(regions), -1)[kept].astype(np.float32),
        object_share(regions, pair.mask)[kept],
        regions["area"][kept] / regions["area"][-1],
        regions.nodes[kept],
    )
