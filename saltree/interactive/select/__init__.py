"""Choosing any object by clicks, strokes or a box."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from saltree._internal.logistic import logistic
from saltree._internal.types import Bools, Floats
from saltree.graph import Hierarchy, Regions
from saltree.graph.arrays.labels import look_up
from saltree.graph.operations.paint import to_input_size
from saltree.image import ImageLike
from saltree.inference.infer import solve
from saltree.inference.strokes import Stroke, majority
from saltree.interactive.marks import Click, Marks, read_marks
from saltree.interactive.select.leaves import Leaves
from saltree.interactive.select.network import logits, shipped_weights
from saltree.interactive.select.patches import Patches, squared_gaps
from saltree.interactive.select.pieces import piece_inputs, split, starting_logits


def select(
    h: Hierarchy,
    clicks: Iterable[Click] = (),
    box: ArrayLike | None = None,
    *,
    foreground: Stroke | None = None,
    background: Stroke | None = None,
    guide: ImageLike | None = None,
) -> Floats:
    """Choose an object, salient or not, by clicks inside and outside it, a box or strokes.

    Learned evidence spreads from the marks along the graph's weighted edges: first over the leaves,
    and then over pieces of them along the outline. The result minimizes the energy of
    `saltree.infer` on those pieces, with the marks as clamps. No call remembers an earlier one, so
    pass all the marks each time.

    Parameters
    ----------
    h : Hierarchy
        Any hierarchy, which is never changed. An object tree needs the fewest clicks. The edges'
        ``weight`` counts, and so do the leaves' ``saliency``, ``embedding``, and ``dino`` or
        ``compact``, if they have them.
    clicks : list of (row, column, bool)
        True is inside the object, and False outside. Start near its middle, and then click in the
        middle of what is wrong. Of two clicks on one pixel, the later counts.
    box : (top, left, bottom, right), optional
        A close box around the object, in the form of a node's ``bbox``: `bottom` and `right` are
        just past it. The map is 0 outside. The box grows to hold what is marked as inside.
    foreground, background : mask or points, optional
        Strokes, as in `saltree.correct`. A click overrules them, and a pixel under both is outside.
    guide : image, optional
        The full-size picture. Above the working size, the map's edges then follow it.

    Returns
    -------
    ndarray of float32, H x W
        In 0-1, and above 0.5 on the object. Each marked pixel is exactly 1 or 0. Without a box or
        a mark inside, all are 0.

    Raises
    ------
    OptionError
        If a click, a stroke or the box has another form, or lies outside the image.
    HierarchyError
        If the graph is no hierarchy, or an attribute that counts is not made of finite numbers.

    See Also
    --------
    saltree.correct : Mend a model's map, and keep the change in the graph.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo())
    >>> chosen = saltree.select(h, [(140, 290, True), (20, 580, False)])
    >>> chosen.shape, float(chosen[140, 290]), float(chosen[20, 580])
    ((400, 600), 1.0, 0.0)
    """
    regions = Regions(h)
    clicks = list(clicks) if isinstance(clicks, Iterator) else clicks
    marks = read_marks(regions, clicks, box, foreground, background)
    selection = _selection(regions, marks, guide)
    if marks.box is None or marks.inside.any() or selection.max() > 0.5 or not selection.any():
        return selection
    # A box says that there is an object, so its likeliest part stands in for a click.
    likeliest = np.argwhere(selection == selection.max())
    row, column = likeliest[np.abs(likeliest - likeliest.mean(axis=0)).sum(axis=1).argmin()]
    marks = read_marks(regions, [(row, column, True), *clicks], box, foreground, background)
    return _selection(regions, marks, guide)


def _selection(regions: Regions, marks: Marks, guide: ImageLike | None) -> Floats:
    painted: Floats = np.zeros(regions.picture.grid.working_shape, np.float32)
    if not marks.is_empty:
        leaves, weights = Leaves.read(regions), shipped_weights()
        rough = rough_logits(leaves, marks)
        pieces, leaf = split(leaves.patches, rough, marks)
        change = logits(weights["pieces"], piece_inputs(leaves, rough, pieces, leaf, marks))[-1]
        painted = settle(pieces, starting_logits(rough, leaf) + change, marks)
    return marks.impose(to_input_size(regions, painted, guide))


#: A click that moves the outline by at most this share of the object's side only touches it up.
_TOUCH_UP = 0.025
#: A click may change a part that is up to so many times as deep as the click itself lies.
_MOST_GROWTH = 2.0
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
        is_kept[k] = _thickness(guarded) <= _MOST_GROWTH * asked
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


_STRENGTH = 0.3


def settle(pieces: Patches, logits: Floats, marks: Marks) -> Floats:
    """Return the working-size map of the values that minimize the pieces' energy."""
    sides = majority(pieces.labels[marks.cells], marks.inside, len(pieces))
    energy = pieces.energy(logistic(logits).astype(np.float64), _STRENGTH, sides)
    values = solve(energy, tol=1e-6).mean.clip(0, 1)
    return look_up(np.append(values, 0).astype(np.float32), pieces.labels)
