"""The likeliest objects of a merge tree, salient or not."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import numpy as np

from saltree._internal.options import check_count, check_flag
from saltree._internal.types import Floats
from saltree.analysis.objects import SalientObject, likely_rows, object_of
from saltree.cues import ObjectLikeness
from saltree.cues.base import CueLike, scalar
from saltree.errors import CueError
from saltree.graph import Hierarchy, Regions
from saltree.graph.arrays.trees import span_starts
from saltree.graph.schema import TREE


def proposals(
    h: Hierarchy, n: int = 10, *, cue: CueLike | None = None, overlap: bool = True
) -> list[SalientObject]:
    """Return up to `n` nodes that are likely to be whole objects, salient or not, the best first.

    The node with the highest score is taken. The scores of the nodes above and below it are then
    multiplied by 1 - IoU ** 2, so that its near copies fall back, and the next one is taken.

    Parameters
    ----------
    h : Hierarchy
        Any merge tree. It needs no scores, and is not changed. An object tree has the most objects
        among its nodes.
    n : int
        The most objects to return.
    cue : cue, function of one Region, str, dict, array or tensor, optional
        What gives each node its score, which is 0 or more. A node with 0 is left out. The default
        is `saltree.cues.ObjectLikeness`.
    overlap : bool
        With False, no two objects share a pixel. They are then the best members of the
        `saltree.best_cut` that has the highest sum of squared scores.

    Returns
    -------
    list of SalientObject
        Each is one node. Its `score` is the one that it had when it was taken.

    Raises
    ------
    StructureError
        If the graph is not a merge tree.
    CueError
        If the cue does not give each node one number, 0 or more.
    OptionError
        If an option is out of range.

    See Also
    --------
    saltree.top_objects : The objects that a saliency map shows.

    Examples
    --------
    >>> import numpy as np, saltree
    >>> picture = np.zeros((40, 80))
    >>> picture[10:30, 10:30] = picture[14:26, 50:62] = 1
    >>> sorted(found.bbox for found in saltree.proposals(saltree.bpt(picture), 2))
    [(10, 10, 30, 30), (14, 50, 26, 62)]
    """
    check_count("n", n)
    check_flag("overlap", overlap)
    regions = Regions.of(h)
    regions.require("a search for proposals", TREE)
    scores = scalar(ObjectLikeness() if cue is None else cue, regions).astype(np.float64)
    if scores.min() < 0:
        node = regions.describe(int(scores.argmin()))
        raise CueError(f"proposals need scores of 0 or more; {node} has {scores.min():g}")
    if not overlap:
        scores *= likely_rows(regions, scores)
    taken = islice(_best_first(regions, scores), n)
    return [object_of(regions, [row], row, score) for row, score in taken]


def _best_first(regions: Regions, scores: Floats) -> Iterator[tuple[int, float]]:
    """Yield rows with their scores, and lower those of the rows that each overlaps."""
    area = regions.gather(regions.labels.counts).astype(np.int64)
    start = span_starts(regions.parent, area)
    stop = start + area
    while scores[row := int(scores.argmax())] > 0:
        yield row, float(scores[row])
        nested = np.flatnonzero((start < stop[row]) & (start[row] < stop))
        iou = np.minimum(area[nested], area[row]) / np.maximum(area[nested], area[row])
        scores[nested] *= 1 - iou**2
