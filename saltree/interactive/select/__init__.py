"""Any object, chosen by clicks, strokes or a box. docs/guides/selecting.md has the method.

The marks change the selection one after the other. Each time, one network scores the leaves. The
leaves along the outline of its guess are split into pieces, and a second network scores those. The
weights were fitted to the exact order and scale of the inputs.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable

from numpy.typing import ArrayLike

from saltree._internal.types import Floats
from saltree.errors import OptionError
from saltree.graph import Hierarchy, Regions
from saltree.image import ImageLike
from saltree.inference.strokes import Stroke
from saltree.interactive.marks import MarkLike, grown_box, two_sided
from saltree.interactive.select.views import views


def select(
    h: Hierarchy | Regions,
    marks: Iterable[MarkLike] = (),
    box: ArrayLike | None = None,
    *,
    foreground: Stroke | None = None,
    background: Stroke | None = None,
    clicks: Iterable[MarkLike] = (),
    guide: ImageLike | None = None,
) -> Floats:
    """Choose an object, salient or not, by clicks inside and outside it, a box or strokes.

    The marks count in their order. A mark inside adds to the selection, one outside removes from
    it, and one that already holds changes nothing. Each time, learned evidence spreads along the
    graph's weighted edges: first over the leaves, and then over pieces of them along the outline.
    No call remembers an earlier one, so pass all the marks each time.

    Parameters
    ----------
    h : Hierarchy or Regions
        Any hierarchy, which is never changed. An object tree needs the fewest clicks. The edges'
        ``weight`` counts: 0 discourages the selection from crossing, and a very large one ties
        two leaves together. So do the leaves' ``saliency`` or else ``decoder_saliency``,
        ``embedding``, and ``dino`` or else ``compact``, if they have them.
    marks : list
        As in `saltree.label`, oldest first, with the label True inside the object and False
        outside. A click is ``(row, column, label)``. Start near the object's middle, and then
        click in the middle of what is wrong. Where two marks overlap, the newer counts.
    box : (top, left, bottom, right), optional
        A close box around the object, in the form of a node's ``bbox``: `bottom` and `right` are
        just past it. The map is 0 outside. The box grows to hold what is marked as inside. Of
        several boxes, the newest counts, and it comes before all other marks.
    foreground, background : array, path or list of points, optional
        Strokes, as in `saltree.correct`. They count before `clicks`, in this order.
    clicks : list of (row, column, bool)
        They count before `marks`.
    guide : image, optional
        The full-size picture, which the map's edges then follow. If `h` is an object tree and the
        box or the selection is small, the network looks closer: the marks then work on the tree
        of a crop, which has the settings of `h`, but not its scores or edits.

    Returns
    -------
    ndarray of float32, H x W
        In 0-1, and above 0.5 on the object. Each marked pixel is exactly 1 or 0. Without a box or
        a mark inside, all are 0.

    Raises
    ------
    OptionError
        If a mark has another form, or lies outside the image.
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
    grid = regions.picture.grid
    parsed = two_sided(
        grid.shape, marks, foreground=foreground, background=background, box=box, clicks=clicks
    )
    drawn = [mark for mark in parsed if mark.box is None]
    for click in (mark.pixels[0] for mark in drawn if mark.kind == "point" and mark.label):
        if regions.labels.layers[0][grid.cell_of(*click)] < 0:
            raise OptionError(f"the click at {(*click.tolist(),)} is outside this subtree")
    picture = None if guide is None else regions.picture.read_guide(guide)
    return deque(views(regions, grown_box(parsed), drawn, picture), maxlen=1)[0].painted()
