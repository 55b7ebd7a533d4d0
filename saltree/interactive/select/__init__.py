"""Any object, chosen by clicks, strokes or a box. docs/guides/selecting.md has the method.

One network scores the leaves. The leaves along the outline of its guess are split into pieces, and
a second network scores those. The weights were fitted to the exact order and scale of the inputs.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from saltree._internal.types import Floats
from saltree.graph import Hierarchy, Regions
from saltree.graph.operations.paint import to_input_size
from saltree.image import ImageLike
from saltree.inference.strokes import Stroke
from saltree.interactive.marks import Click, Marks, read_marks
from saltree.interactive.select.leaves import Leaves, rough_logits
from saltree.interactive.select.network import predict
from saltree.interactive.select.pieces import piece_inputs, settle, split, starting_logits


def select(
    h: Hierarchy | Regions,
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
    h : Hierarchy or Regions
        Any hierarchy, which is never changed. An object tree needs the fewest clicks. The edges'
        ``weight`` counts, and so do the leaves' ``saliency``, ``embedding``, and ``dino`` or
        ``compact``, if they have them.
    clicks : list of (row, column, bool)
        True is inside the object, and False outside. Start near its middle, and then click in the
        middle of what is wrong. Of two clicks on one pixel, the later counts.
    box : (top, left, bottom, right), optional
        A close box around the object, in the form of a node's ``bbox``: `bottom` and `right` are
        just past it. The map is 0 outside. The box grows to hold what is marked as inside.
    foreground, background : array, path or list of points, optional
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
    regions = Regions.of(h)
    clicks = list(clicks) if isinstance(clicks, Iterator) else clicks
    marks = read_marks(regions, clicks, box, foreground, background)
    selection = _selection(regions, marks, guide)
    if marks.box is None or marks.inside.any() or selection.max() > 0.5 or not selection.any():
        return selection
    # A box promises an object. Where none was found, click in the middle of the highest values.
    likeliest = np.argwhere(selection == selection.max())
    row, column = likeliest[np.abs(likeliest - likeliest.mean(axis=0)).sum(axis=1).argmin()]
    marks = read_marks(regions, [(row, column, True), *clicks], box, foreground, background)
    return _selection(regions, marks, guide)


def _selection(regions: Regions, marks: Marks, guide: ImageLike | None) -> Floats:
    painted: Floats = np.zeros(regions.picture.grid.working_shape, np.float32)
    if not marks.is_empty:
        leaves = Leaves.read(regions)
        rough = rough_logits(leaves, marks)
        pieces, leaf = split(leaves.patches, rough, marks)
        change = predict("pieces", piece_inputs(leaves, rough, pieces, leaf, marks))
        painted = settle(pieces, starting_logits(rough, leaf) + change, marks)
    return marks.impose(to_input_size(regions, painted, guide))
