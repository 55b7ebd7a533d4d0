"""A second look at the subject of a large photo, whose thin parts the working size would lose.

The object tree's network looks again at a box around what the model has found. Its
contours and saliency replace the first ones there, a new tree grows on them at a finer working
size, and the model scores that like any other. So the result is one ordinary graph.
"""

import math
from collections.abc import Callable

import numpy as np

from saltree._internal.types import Bools, Floats
from saltree.backbones.network import Decoded
from saltree.builders import ObjectTree
from saltree.builders.base import recorded
from saltree.builders.object_tree import grow_tree
from saltree.graph import Hierarchy, Regions
from saltree.graph.arrays.statistics import resized
from saltree.graph.operations.paint import working_map
from saltree.graph.schema import SALIENCY
from saltree.image import DEFAULT_WORKING_SIZE, ImageLike, Picture
from saltree.image.working import MAX_COSTLY_PIXELS, WorkingPicture

#: Smaller pictures get one look.
LARGE = 1_000_000
#: The subject's box must be this many times smaller than the picture, and is at most so many.
_LEAST_ZOOM, _MOST_ZOOM = 1.25, 2.5
#: The room on each side of the subject, as a share of the root of its box's area.
_ROOM = 0.2
#: The networks were trained on pictures whose sides differ by less than this factor.
_MOST_OBLONG = 2.0
#: The share of the second look in the planes, and that of the box's side over which it fades in.
_SHARE, _FADE = 0.75, 0.05
#: A second look whose subject has a lower IoU with the first has found something else.
_AGREEMENT = 0.6

Box = tuple[slice, slice]


def look_closer(
    builder: ObjectTree, score: Callable[[Hierarchy], Hierarchy], image: ImageLike
) -> Hierarchy:
    """Return the graph of a picture, after a second look if that can show more."""
    rgb = Picture.read(image)
    if math.prod(rgb.shape[:2]) < LARGE:
        return builder(rgb)

    def read(size: int | None) -> WorkingPicture:
        return WorkingPicture.read(
            rgb, size, MAX_COSTLY_PIXELS, auto_exposure=builder.auto_exposure
        )

    def grown(picture: WorkingPicture, decoded: Decoded) -> Hierarchy:
        return recorded(builder, grow_tree(builder, picture, decoded))

    picture = read(builder.working_size)
    whole = builder.network(picture.rgb)
    first = grown(picture, whole)
    regions = Regions(score(first))
    subject = working_map(regions, regions[SALIENCY], "leaves") > 0.5
    if not subject.any():
        return first
    zoom = math.sqrt(subject.size / subject[_box(subject)].size)
    if zoom < _LEAST_ZOOM:
        return first
    if builder.working_size is not None:
        finer = min(builder.working_size, DEFAULT_WORKING_SIZE) * min(zoom, _MOST_ZOOM)
        picture = read(max(builder.working_size, round(finer)))
    subject = resized(subject, picture.grid.working_shape) > 0.5
    box = _box(subject)
    close = builder.network(np.ascontiguousarray(picture.rgb[box]))
    before = subject[box]
    after = resized(close.saliency, before.shape) > 0.5
    if np.count_nonzero(before & after) < _AGREEMENT * np.count_nonzero(before | after):
        return first
    return grown(picture, _joined(whole, close, box, subject.shape))


def _box(subject: Bools) -> Box:
    """Return the box that the second look covers."""
    spans = np.array([np.flatnonzero(subject.any(axis))[[0, -1]] for axis in (1, 0)])
    spans[:, 1] += 1
    shape, sides = np.array(subject.shape), np.diff(spans)[:, 0].astype(float)
    sides += 2 * _ROOM * math.sqrt(sides.prod())
    sides = np.maximum(sides, sides.max() / _MOST_OBLONG)
    sides *= max(1, math.sqrt(subject.size / sides.prod()) / _MOST_ZOOM)
    lengths = np.minimum(np.ceil(sides), shape).astype(int)
    top, left = ((spans.sum(1) - lengths) // 2).clip(0, shape - lengths).tolist()
    return slice(top, top + lengths[0]), slice(left, left + lengths[1])


def _joined(whole: Decoded, close: Decoded, box: Box, shape: tuple[int, ...]) -> Decoded:
    """Blend the planes. The features stay those of the whole, which the model was trained on."""
    share = _SHARE * np.outer(*map(_fading, box, shape))

    def blend(outer: Floats, inner: Floats) -> Floats:
        plane = resized(outer, shape).copy()
        plane[box] += share * (resized(inner, share.shape) - plane[box])
        return plane

    contours = np.stack(list(map(blend, whole.contours, close.contours)))
    return whole._replace(contours=contours, saliency=blend(whole.saliency, close.saliency))


def _fading(span: slice, length: int) -> Floats:
    """Rise from 0 to 1 at each end of a span, unless the picture ends there too."""
    places = np.arange(span.start, span.stop) + 0.5
    start = span.start if span.start else -np.inf
    stop = span.stop if span.stop < length else np.inf
    return np.asarray(
        (np.minimum(places - start, stop - places) / (_FADE * len(places))).clip(0, 1)
    )
