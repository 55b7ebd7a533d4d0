"""The first network's guess at the object, from the marks that say which object it is."""

import math

import numpy as np

from saltree._internal.types import Floats
from saltree.analysis.selection.leaves import Leaves
from saltree.analysis.selection.marks import Marks
from saltree.analysis.selection.network import logits, shipped_weights

#: A click that moves the outline by at most this share of the object's side only touches it up.
_TOUCH_UP = 0.025


def rough_logits(leaves: Leaves, marks: Marks) -> Floats:
    """Return each leaf's logit, without the clicks that touch up the first mark's outline.

    Such a click lies in a leaf that is mostly on the other side, and would bring all of its like.
    """

    def guess(some: Marks) -> Floats:
        return np.asarray(logits(shipped_weights()["leaves"], leaves.inputs(some))[-1])

    is_kept = np.arange(len(marks.inside)) >= marks.n_clicks
    if marks.only(is_kept).is_empty:
        is_kept[: marks.inside.argmax() + 1] = True
    later = np.flatnonzero(~is_kept)
    first = guess(marks.only(is_kept))
    labels = leaves.patches.labels
    side = np.append(first > 0, False)
    share = leaves.patches.area @ side[:-1] / leaves.patches.area.sum()
    reach = math.ceil(_TOUCH_UP * math.sqrt(share * labels.size))
    for k in later:
        row, column = (each[k] for each in marks.cells)
        near = labels[
            max(row - reach, 0) : row + reach + 1, max(column - reach, 0) : column + reach + 1
        ]
        is_right = side[labels[row, column]] == marks.inside[k]
        is_kept[k] = is_right or not (side[near] == marks.inside[k]).any()
    return guess(marks.only(is_kept)) if is_kept[later].any() else first
