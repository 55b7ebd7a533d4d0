"""Object trees that are finer in some boxes, at which the network has looked again.

What the network says of each box is blended into what it says of the whole, and one tree grows on
that. So the result is an ordinary graph.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from saltree._internal.parts import with_options
from saltree._internal.types import Bools, Floats, Ints
from saltree.backbones.network import Decoded
from saltree.builders.base import recorded
from saltree.builders.object_leaves import Look
from saltree.builders.object_tree import ObjectTree, grow_tree
from saltree.errors import OptionError
from saltree.graph import Hierarchy
from saltree.graph.arrays.statistics import resized
from saltree.graph.schema import BUILDER, LOOKS
from saltree.graph.storage import read_bulk
from saltree.image import DEFAULT_WORKING_SIZE, Grid, ImageLike, Picture
from saltree.image.grid import read_box
from saltree.image.working import MAX_COSTLY_PIXELS, WorkingPicture

#: A look that enlarges less than this is not worth its time.
LEAST_ZOOM = 1.25
#: The room on each side of a subject, as a share of the root of its box's area.
_ROOM = 0.2
#: The networks were trained on pictures whose sides differ by less than this factor.
MOST_OBLONG = 2.0
#: The share of a box's side over which its look fades in.
_FADE = 0.1
#: The working size grows until a box has this share of the usual one, but at most by this factor.
BOX_SIZE, _MOST_GROWTH = 0.625, 3.5

#: Top, left, bottom and right, like a node's ``bbox``.
Box = tuple[int, ...]


def look_closer(
    h: Hierarchy, image: ImageLike, box: ArrayLike, *, builder: ObjectTree | None = None
) -> Hierarchy:
    """Build an object tree anew, so that it is as fine in a box as the tree of a crop would be.

    The network looks at each box, with some room around it, as if that were the picture. So what
    stands out within a box becomes salient, even if it did not in the whole.

    Parameters
    ----------
    h : Hierarchy
        An object tree, which is not changed. The new one has its settings, its layers and its
        earlier boxes, but not its scores, edits or node ids.
    image : path, PIL image or array
        The full-size picture of `h`, in its own colors.
    box : (top, left, bottom, right), or a list of them
        A close box around each subject, in the form of a node's ``bbox``.
    builder : ObjectTree, optional
        The settings, in place of those in ``h.graph["builder"]``. A derived graph needs them, and
        so does a tree with a cost or backbone of your own.

    Returns
    -------
    Hierarchy
        A merge tree of the whole picture, with up to ``n_regions`` more leaves for each box, and
        a working size of up to 1,400. ``h.graph["looks"]`` lists the boxes with their room.

    Raises
    ------
    OptionError
        If a box holds no pixel, or `h` does not record that it was built as an object tree.
    ImageError
        If `image` is another picture, or has other colors, as a gray or BGR copy has.

    Examples
    --------
    >>> import saltree
    >>> photo = saltree.demo_photo()
    >>> h = saltree.look_closer(saltree.object_tree(photo, 50), photo, (230, 320, 330, 420))
    >>> h.graph["looks"], len(h.leaves) > 50
    ([(210, 300, 350, 440)], True)
    """
    old = read_bulk(h)[1]
    record = h.graph.get(BUILDER, {})
    if builder is None and record.get("hierarchy") == ObjectTree.name:
        builder = with_options(ObjectTree(), record)
    if not isinstance(builder, ObjectTree):
        raise OptionError(
            "a closer look needs a graph as saltree.object_tree built it; for any other, pass "
            "builder=saltree.builders.ObjectTree(...)"
        )
    picture, shape = old.read_original(image), old.grid.shape
    given = np.asarray(box, object)
    listed = given.tolist() if given.ndim == 2 else [box]
    boxes = [framed(read_box(each, shape), shape) for each in listed]
    viewer = Viewer(builder, picture.with_layers({**old.layers, **picture.layers}))
    return viewer.tree([*map(tuple, h.graph.get(LOOKS, ())), *boxes])


@dataclass(frozen=True)
class Viewer:
    """A builder with one picture, at the whole of which its network looks only once."""

    builder: ObjectTree
    picture: Picture

    @cached_property
    def working(self) -> WorkingPicture:
        return self._read(self.builder.working_size)

    @cached_property
    def whole(self) -> Decoded:
        return self.builder.network(self.working.rgb)

    def finer(self, factor: float) -> WorkingPicture:
        """Return the picture at so many times the usual working size, or at the builder's own."""
        if (size := self.builder.working_size) is None:
            return self.working
        size = max(size, round(min(size, DEFAULT_WORKING_SIZE) * factor))
        is_same = Grid.fit(self.picture.shape, size) == self.working.grid
        return self.working if is_same else self._read(size)

    def tree(self, boxes: Iterable[Box] = ()) -> Hierarchy:
        """Grow the tree after a look at each box. Where boxes overlap, the smaller one counts."""
        zoom = partial(zoom_of, shape=self.picture.shape)
        boxes = sorted(set(boxes), key=lambda box: (zoom(box), box))
        if not boxes:
            return self.grown(self.working, self.whole)
        working = self.finer(min(BOX_SIZE * zoom(boxes[-1]), _MOST_GROWTH))
        looks = [self._look(working, box) for box in boxes]
        h = self.grown(working, blended(self.whole, looks, working.grid.working_shape), looks)
        h.graph[LOOKS] = boxes
        return h

    def grown(
        self, working: WorkingPicture, decoded: Decoded, looks: Sequence[Look] = ()
    ) -> Hierarchy:
        return recorded(self.builder, grow_tree(self.builder, working, decoded, looks))

    def _read(self, size: int | None) -> WorkingPicture:
        exposes = self.builder.auto_exposure
        return WorkingPicture.read(self.picture, size, MAX_COSTLY_PIXELS, auto_exposure=exposes)

    def _look(self, working: WorkingPicture, box: Box) -> Look:
        """Show the network the input's own pixels, of the cells that a box touches."""
        grid, (rows, columns) = working.grid, working.grid.edges
        top, left = grid.cell_of(box[0], box[1])
        bottom, right = np.add(grid.cell_of(box[2] - 1, box[3] - 1), 1)
        cells = slice(top, bottom), slice(left, right)
        crop = self.picture[rows[top] : rows[bottom], columns[left] : columns[right]]
        # With an exposure of its own, a patch of sky would be stretched into noise.
        exposed = partial(crop.rows, exposure=working.exposure)
        rgb = Grid.fit(crop.shape, DEFAULT_WORKING_SIZE).shrink(exposed)
        # This look and that at the whole each count by the pixels that they spend on the box.
        share = 1 / (1 + zoom_of(box, grid.shape) ** -2)
        fade = fading(cells, grid.working_shape, _FADE)
        # Seen in a mirror, the box gives other errors than the whole did, and the blend has fewer.
        close = self.builder.network(np.ascontiguousarray(rgb[:, ::-1])).mirrored()
        return Look(cells, close, share * fade)


def bounds_of(subject: Bools) -> Ints:
    """Return the first row and column of a mask, and those just past it."""
    rows, columns = (np.flatnonzero(subject.any(axis)) for axis in (1, 0))
    return np.array([[rows[0], columns[0]], [rows[-1] + 1, columns[-1] + 1]])


def framed(box: ArrayLike, shape: tuple[int, ...], most_zoom: float = math.inf) -> Box:
    """Widen a subject's box to a view like those that the networks were trained on."""
    (start, end), size = np.reshape(box, (2, 2)), np.array(shape[:2])
    sides = (end - start).astype(float)
    sides += 2 * _ROOM * math.sqrt(sides.prod())
    sides = np.maximum(sides, sides.max() / MOST_OBLONG)
    sides *= max(1, math.sqrt(size.prod() / sides.prod()) / most_zoom)
    lengths = np.minimum(np.ceil(sides), size).astype(int)
    start = ((start + end - lengths) // 2).clip(0, size - lengths).astype(int)
    return (*start.tolist(), *(start + lengths).tolist())


def zoom_of(box: Box, shape: tuple[int, ...]) -> float:
    """Return how many times larger the picture is than a box, by the roots of their areas."""
    return math.sqrt(shape[0] * shape[1] / ((box[2] - box[0]) * (box[3] - box[1])))


def fading(box: tuple[slice, slice], shape: tuple[int, ...], width: float) -> Floats:
    """Rise from 0 to 1 from each side of a box, unless the picture ends there too."""

    def along(span: slice, length: int) -> Floats:
        places = np.arange(span.start, span.stop) + 0.5
        start = span.start if span.start else -np.inf
        stop = span.stop if span.stop < length else np.inf
        depth: Floats = np.minimum(places - start, stop - places)
        return (depth / (width * len(places))).clip(0, 1)

    return np.outer(*map(along, box, shape))


def blended(whole: Decoded, looks: Sequence[Look], shape: tuple[int, ...]) -> Decoded:
    """Blend the contours and the saliency of some looks into those of the whole."""
    planes = np.stack([resized(plane, shape) for plane in (*whole.contours, whole.saliency)])
    for box, close, share in looks:
        for plane, inner in zip(planes, (*close.contours, close.saliency), strict=True):
            plane[box] += share * (resized(inner, share.shape) - plane[box])
    return whole._replace(contours=planes[:-1], saliency=planes[-1])
