"""The first network's guess at the object, from the marks that say which object it is."""

import math

import numpy as np
from scipy import ndimage

from saltree._internal.types import Bools, Floats
from saltree.analysis.selection.leaves import Leaves
from saltree.analysis.selection.marks import Marks
from saltree.analysis.selection.measures import squared_gaps
from saltree.analysis.selection.network import logits, shipped_weights
from saltree.graph.arrays.labels import look_up

#: A click that moves the outline by at most this share of the object's side only touches it up.
_TOUCH_UP = 0.025
#: A click may change a part that is up to so many times as deep as the click itself lies.
_REACH = 2.0
#: So many clicks are tried one by one, which bounds the time. The rest come at once.
_MOST_TRIALS = 4
_COARSE_SIDE = 60


def rough_logits(leaves: Leaves, marks: Marks) -> Floats:
    """Return each leaf's logit. The clicks come in order, and each may change what it asks for.

    A click near the outline asks for little. Often it lies in a leaf that is mostly on the other
    side, and would bring all of its like. Such a click is left to the pieces.
    """

    def guess(kept: Bools) -> Floats:
        return np.asarray(logits(shipped_weights()["leaves"], leaves.inputs(marks.only(kept)))[-1])

    def painted(found: Floats) -> Bools:
        return look_up(np.append(found > 0, False), leaves.patches.labels)

    is_kept = np.arange(len(marks.inside)) >= marks.n_clicks
    if marks.only(is_kept).is_empty:
        is_kept[: marks.inside.argmax() + 1] = True
    found, n_trials, is_behind = guess(is_kept), 0, False
    chosen, refused = painted(found), list[int]()
    depths = _depths(chosen, marks)
    for k in np.flatnonzero(~is_kept):
        is_touch_up = 0 < depths[k] <= math.ceil(_TOUCH_UP * math.sqrt(np.count_nonzero(chosen)))
        is_kept[k] = not is_touch_up
        if is_touch_up or not depths[k]:  # a click that agrees counts only beside a later one
            continue
        if n_trials == _MOST_TRIALS:
            is_behind = True
            continue
        n_trials += 1
        tried = (np.maximum if marks.inside[k] else np.minimum)(guess(is_kept), found)
        changed = (after := painted(tried)) != chosen
        # The clicks on one part add up, so a user who insists gets the whole of it.
        asked = depths[k] + sum(depths[j] for j in refused if changed[marks.cells][j])
        # What hangs on no mark inside is another object, which any click on it may remove.
        guarded = changed if marks.inside[k] else changed & _marked_parts(chosen, marks)
        is_kept[k] = _thickness(guarded) <= _REACH * asked
        if is_kept[k]:
            found, chosen, depths = tried, after, _depths(after, marks)
        else:
            refused.append(k)
    return guess(is_kept) if is_behind else found


def _depths(chosen: Bools, marks: Marks) -> Floats:
    """Return how far each click is from the outline, or 0 if it is on its own side."""
    is_outline = np.zeros(chosen.shape, bool)
    is_outline[1:] = chosen[1:] != chosen[:-1]
    is_outline[:, 1:] |= chosen[:, 1:] != chosen[:, :-1]
    outline = np.column_stack(np.divmod(np.flatnonzero(is_outline), chosen.shape[1]))
    clicks = np.column_stack(marks.cells)[: marks.n_clicks]
    gaps = squared_gaps(clicks.astype(float), outline.astype(float))
    is_wrong = chosen[tuple(clicks.T)] != marks.inside[: marks.n_clicks]
    return np.asarray(is_wrong * (np.sqrt(gaps.min(axis=1, initial=chosen.size)) + 0.5))


def _marked_parts(chosen: Bools, marks: Marks) -> Bools:
    """Return the connected parts that hold a mark inside, or all if there is only a box."""
    if not marks.inside.any():
        return chosen
    parts, count = ndimage.label(chosen)
    is_marked = np.zeros(count + 1, bool)
    is_marked[parts[marks.cells][marks.inside]] = True
    return np.asarray(is_marked[parts])


def _thickness(mask: Bools) -> float:
    """Return the radius of the largest disc in a mask, measured on a coarse grid."""
    if not mask.any():
        return 0.0
    part = mask[ndimage.find_objects(mask.view(np.uint8))[0]]
    step = max(1, round(math.sqrt(part.size) / _COARSE_SIDE))
    depths = ndimage.distance_transform_edt(np.pad(part[::step, ::step], 1))
    return float(step * (depths.max() - 0.5))
