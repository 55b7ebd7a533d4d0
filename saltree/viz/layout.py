"""Where the nodes of a hierarchy go in a drawing of its tree."""

import numpy as np

from saltree._internal.types import Floats
from saltree.graph import Regions
from saltree.graph.arrays.trees import gather_up, span_starts
from saltree.graph.schema import TREE


def tree_layout(regions: Regions) -> tuple[Floats, Floats]:
    """Return x and y in 0-1 for each row, with the leaves at y = 0 and no edges crossing.

    In a merge tree, y is the logarithm of the number of regions left, so that a cut is a
    horizontal line and the few large merges get room.
    """
    is_tip = np.bincount(regions.inclusion.second, minlength=len(regions)) == 0
    width = gather_up(regions.parent, is_tip).astype(np.int64)
    x = (span_starts(regions.parent, width) + width / 2) / width[-1]
    if regions.structure == TREE:
        left = width[-1] - np.cumsum(~regions.is_leaf)
        y = np.where(regions.is_leaf, 0, np.log(width[-1] / left))
    else:
        y = (regions.birth - regions.birth.min()).astype(np.float64)
    return x, y / (y[-1] or 1)
