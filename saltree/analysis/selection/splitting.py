"""Splitting leaves into pieces that follow the colors, finest where it matters."""

import numpy as np

from saltree._internal.jit import frozen, kernel
from saltree._internal.types import Bools, Floats, Ints
from saltree.graph.arrays.labels import look_up

#: Seeds stand on so many lattices, each twice as wide as the one before.
N_LATTICES = 4
# A step of 1 in L, a or b is as long as so many pixels.
_COLOR_COST = np.float32(0.15)


def seeds_around(points: Ints, spacing: int, rings: int, seeds: Bools, finest: int = 0) -> None:
    """Flag seeds around the (row, column) points, which thin out with the distance.

    Each lattice from `finest` on gives so many `rings` of seeds around the nearest of its own.
    """
    for level in range(finest, N_LATTICES):
        _flag_rings(np.ascontiguousarray(points), spacing << level, rings, seeds)


def split_leaves(labels: Ints, planes: Floats, seeds: Bools, reach: int) -> tuple[Ints, Ints]:
    """Return an image of pieces numbered from 0, and the label that each piece is a part of.

    A pixel joins the nearest seed of its own label, along paths that changes of color lengthen.
    What is further than `reach` from all seeds stays one piece, and the label -1 stays.
    """
    n_labels, places = int(labels.max()) + 1, np.flatnonzero(seeds & (labels >= 0))
    pieces, distance = np.array(labels, np.int32), np.full(labels.shape, reach, np.float32)
    pieces.flat[places], distance.flat[places] = n_labels + np.arange(len(places)), 0
    if len(places):
        rows, columns = np.divmod(places, labels.shape[1])
        top, left = max(rows.min() - reach, 0), max(columns.min() - reach, 0)
        bottom, right = np.minimum([rows.max() + reach, columns.max() + reach], labels.shape)
        _grow(frozen(labels, np.int32), planes, pieces, distance, top, left, bottom, right)
    is_used = _used(pieces.ravel(), n_labels + len(places))
    number = np.append(np.cumsum(is_used) - 1, -1).astype(np.int32)
    return look_up(number, pieces), np.append(np.arange(n_labels), labels.flat[places])[is_used]


@kernel
def _flag_rings(points: Ints, spacing: int, rings: int, seeds: Bools) -> None:
    height, width = seeds.shape
    for point in range(len(points)):
        row = (points[point, 0] + spacing // 2) // spacing
        column = (points[point, 1] + spacing // 2) // spacing
        for y in range(max(row - rings, 0), row + rings + 1):
            for x in range(max(column - rings, 0), column + rings + 1):
                if y * spacing < height and x * spacing < width:
                    seeds[y * spacing, x * spacing] = True


@kernel
def _used(pieces: Ints, count: int) -> Bools:
    is_used = np.zeros(count + 1, np.bool_)
    for piece in pieces:
        is_used[piece] = True
    return is_used[:count]


@kernel
def _grow(
    labels: Ints,
    planes: Floats,
    pieces: Ints,
    distance: Floats,
    top: int,
    left: int,
    bottom: int,
    right: int,
) -> None:
    """Sweep down the window and back up, and along each row both ways."""
    cost = np.empty(right - left, np.float32)
    for step in (1, -1):
        start = top if step > 0 else bottom - 1
        for row in range(start, start + step * (bottom - top), step):
            own, far = pieces[row, left:right], distance[row, left:right]
            if row != start:
                _step_costs(labels, planes, row, row - step, left, 0, cost)
                others, before = pieces[row - step, left:right], distance[row - step, left:right]
                for x in range(len(own)):
                    through = before[x] + cost[x]
                    own[x] = others[x] if through < far[x] else own[x]
                    far[x] = min(through, far[x])
            _step_costs(labels, planes, row, row, left, 1, cost[:-1])
            for x in range(len(own) - 1):
                if far[x] + cost[x] < far[x + 1]:
                    own[x + 1], far[x + 1] = own[x], far[x] + cost[x]
            for x in range(len(own) - 2, -1, -1):
                if far[x + 1] + cost[x] < far[x]:
                    own[x], far[x] = own[x + 1], far[x + 1] + cost[x]


@kernel
def _step_costs(
    labels: Ints, planes: Floats, row: int, other: int, left: int, shift: int, cost: Floats
) -> None:
    """Write the length of the step from each pixel of a row to that `shift` further in another."""
    these, those = labels[row, left:], labels[other, left + shift :]
    for x in range(len(cost)):
        cost[x] = 1 if these[x] == those[x] else np.inf
    for channel in range(3):
        these_values, those_values = (
            planes[channel, row, left:],
            planes[channel, other, left + shift :],
        )
        for x in range(len(cost)):
            cost[x] += _COLOR_COST * abs(these_values[x] - those_values[x])
