"""The second stage of `select`: leaves are split along the rough outline, and the pieces scored."""

import math
from typing import NamedTuple, Self

import numpy as np

from saltree._internal.jit import frozen, kernel
from saltree._internal.numerics import logistic
from saltree._internal.types import Bools, Floats, Ints
from saltree.graph.arrays.labels import look_up
from saltree.graph.arrays.partition import Cracks
from saltree.inference.infer import solve
from saltree.interactive.select.guidance import Marked, Step
from saltree.interactive.select.leaves import Leaves
from saltree.interactive.select.network import Inputs
from saltree.interactive.select.patches import (
    Patches,
    columns,
    log_gap,
    point_features,
    squared_gaps,
)

#: Pieces grow from seeds, which stand on so many lattices, each twice as wide as the one before.
_N_LATTICES = 4
#: The finest lattice has about so many points along the outline, which bounds the pieces' number.
_SEEDS_ALONG_OUTLINE = 280
#: A leaf whose logit is nearer to 0 than this is in doubt, and is split more coarsely.
_DOUBTFUL = 1.5
#: As a piece grows, a difference of 1 in L, a or b costs as much as a path of so many pixels.
_COLOR_COST = np.float32(0.15)
#: The radii over which the rough guess is averaged, as shares of the object's side.
_RADII = np.array([0.02, 0.05, 0.12, 0.3])
#: The strength of the edges when the network smooths its state, and in the final inference.
_SMOOTHING, _STRENGTH = 30.0, 0.3
#: The logit of what is settled. A leaf's is clipped to this, so that its pieces can flip.
SURE = 6.0


class Rough(NamedTuple):
    """The first stage's guess. Leaf i of n has the open part i, and the settled part n + i."""

    labels: Ints
    logits: Floats

    @classmethod
    def of(cls, leaves: Patches, logits: Floats, step: Step) -> Self:
        if step.request is None:
            return cls(leaves.labels, logits)
        is_settled = step.request.is_settled & (leaves.labels >= 0)
        settled = np.full_like(logits, SURE * step.request.sign)
        return cls(leaves.labels + np.int32(len(leaves)) * is_settled, np.append(logits, settled))


def split(patches: Patches, rough: Rough, step: Step) -> tuple[Patches, Ints]:
    """Split what is open, finely along the outline and around the points. Return the parts too."""
    (labels, logits), marked = rough, step.marked
    cracks = Cracks.find(labels, patches.picture.grid)
    padded = np.append(logits, -np.inf)  # for pixels outside a subtree
    one, other = padded[cracks.first], padded[cracks.second]
    is_outline = (one > 0) != (other > 0)
    is_doubtful = ~is_outline & (np.minimum(abs(one), abs(other)) < _DOUBTFUL)
    spacing = max(2, math.ceil((is_outline.sum() + is_doubtful.sum() / 6) / _SEEDS_ALONG_OUTLINE))

    seeds, width = np.zeros(labels.shape, bool), labels.shape[1]
    is_overruled = (logits[labels.take(marked.places)] > 0) != marked.sides.take(marked.places)
    for places, finest in (
        (cracks.before[is_outline], 0),
        (cracks.before[is_doubtful], 1),
        (marked.places[is_overruled], 1),
    ):
        seeds_around(np.column_stack(np.divmod(places, width)), spacing, 1, seeds, finest)
    seeds_around(np.column_stack(marked.cells)[-1:], spacing, 4, seeds, finest=0)
    seeds[marked.cells] = True
    seeds &= labels < len(patches)
    pieces, part = split_leaves(labels, patches.picture.planes, seeds, spacing << _N_LATTICES)
    return patches.pieces(pieces, part % len(patches)), part


def piece_inputs(leaves: Leaves, rough: Rough, pieces: Patches, part: Ints, step: Step) -> Inputs:
    """Return what the network reads. `part` is the part of `rough` that holds each piece."""
    patches, marks, leaf = leaves.patches, step.marked, part % len(leaves.patches)
    logits, chances = rough.logits[part], logistic(rough.logits[part])
    guess = np.bincount(leaf, chances * pieces.area, len(patches)) / patches.area
    unit = math.sqrt(max(float(guess @ patches.area), 100))
    at, inside = pieces.at_points(marks)
    level, sizes = logits.clip(-9, 9) / 3, 0.5 * np.log(pieces.area / unit**2) + 3
    blurred = _blurred(pieces, chances, pieces.centroid, unit)
    distances = squared_gaps(marks.points.astype(float), pieces.centroid)
    pairs = columns(
        (len(at), len(pieces)),
        log_gap(distances, unit, 1e-4) + 1,
        4 * np.sqrt(distances).clip(max=unit / 2) / unit - 1,
        log_gap(squared_gaps(pieces.lab[at], pieces.lab), 20),
        leaf[at, None] == leaf,
        np.abs(blurred[1, at, None] - blurred[1]),
    )
    points = columns((len(at),), *point_features(marks, unit), level[at], *blurred[:, at])
    is_across = leaf[pieces.edges.first] != leaf[pieces.edges.second]
    is_outline = (level[pieces.edges.first] > 0) != (level[pieces.edges.second] > 0)
    paths = [pieces.path_lengths(at[which], nearest=True) for which in (inside, ~inside)]
    own = columns(
        (len(pieces),),
        level,
        2 * chances - 1,
        *blurred,
        sizes,
        0.5 * np.log(pieces.area / patches.area[leaf]) + 1,
        np.log(unit / np.sqrt(patches.area.sum())) + 1.5,
        leaves.scores[leaf],
        *pieces.outline_features(),
        2 * pieces.along_outline(is_across),
        3 * pieces.along_outline(is_outline),
        5 * pieces.along_outline(is_across * pieces.contour),
        8 * pieces.along_outline(is_outline * pieces.contour),
        3 * pieces.along_outline(~is_across * np.sqrt(pieces.contour)),
        log_gap(np.square(pieces.lab - patches.lab[leaf]).sum(axis=1), 20) + 1,
        *_color_gaps(patches, guess, pieces.lab, leaf),
        *(0.5 * np.log(each + 1e-3) + 1 for each in paths),
        leaves.flags[-1],
        *pieces.mark_features(marks),
        *pieces.step_features(step, pairs),
        *([part >= len(patches)] if step.request else []),
    )
    sides = (pairs[inside], points[inside]), (pairs[~inside], points[~inside])
    start = logits.clip(-SURE, SURE)
    return Inputs(own, *sides, pieces.neighbor_means, pieces.smoother(_SMOOTHING), start)


def settle(pieces: Patches, logits: Floats, marks: Marked) -> Floats:
    """Return the working-size map that minimizes the pieces' energy, with the marks as clamps."""
    energy = pieces.energy(logistic(logits).astype(np.float64), _STRENGTH, pieces.sides(marks))
    return pieces.paint(solve(energy, tol=1e-6).mean.clip(0, 1).astype(np.float32))


def _color_gaps(patches: Patches, guess: Floats, lab: Floats, leaf: Ints) -> list[Floats]:
    """Return how far each piece's color is from that of the object nearby, and of the rest."""
    found = []
    for share in (guess, 1 - guess):
        sums = np.column_stack([patches.lab, np.ones(len(patches))]) * (share[:, None] + 1e-4)
        near = (patches.neighbor_means(sums) + 0.3 * sums)[leaf]
        found.append(log_gap(np.square(lab - near[:, :3] / near[:, 3:]).sum(axis=1), 20))
    return found


def _blurred(patches: Patches, guess: Floats, places: Floats, unit: float) -> Floats:
    """Average the guess over squares around these places, and bring it into -2 to 2."""
    grid = patches.picture.grid
    scale = np.divide(grid.working_shape, grid.shape)
    painted = patches.paint(guess.astype(np.float32))
    radii = np.maximum(_RADII * unit * scale.mean(), np.arange(1, len(_RADII) + 1))
    return 4 * _square_means(painted, (places + 0.5) * scale, radii) - 2


@kernel
def _square_means(image: Floats, places: Floats, radii: Floats) -> Floats:
    """Return the mean of a square of each radius around each place, from a summed-area table."""
    height, width = image.shape
    sums = np.zeros((height + 1, width + 1))
    for row in range(height):
        run = 0.0
        for column in range(width):
            run += image[row, column]
            sums[row + 1, column + 1] = sums[row, column + 1] + run
    means = np.empty((len(radii), len(places)), np.float32)
    for k, radius in enumerate(radii):
        for place in range(len(places)):
            y, x = places[place, 0] + 0.5, places[place, 1] + 0.5
            top, bottom = max(int(y - radius), 0), min(int(y + radius), height)
            left, right = max(int(x - radius), 0), min(int(x + radius), width)
            total = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
            means[k, place] = total / ((bottom - top) * (right - left))
    return means


@kernel
def seeds_around(points: Ints, spacing: int, rings: int, seeds: Bools, finest: int) -> None:
    """Flag seeds around the (row, column) points, which thin out with the distance.

    On each lattice from `finest` on, the seeds are the square of so many `rings` around a point.
    """
    height, width = seeds.shape
    for level in range(finest, _N_LATTICES):
        step = spacing << level
        for point in range(len(points)):
            row = (points[point, 0] + step // 2) // step
            column = (points[point, 1] + step // 2) // step
            for y in range(max(row - rings, 0), row + rings + 1):
                for x in range(max(column - rings, 0), column + rings + 1):
                    if y * step < height and x * step < width:
                        seeds[y * step, x * step] = True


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
def _used(pieces: Ints, count: int) -> Bools:
    is_used = np.zeros(count + 1, np.bool_)  # the last entry is for -1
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
    """Spread the nearest seed's number and distance: down, then up, and both ways in each row."""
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
    """Write the cost of going from each pixel of `row` to that `shift` columns on in `other`."""
    these, those = labels[row, left:], labels[other, left + shift :]
    for x in range(len(cost)):
        cost[x] = 1 if these[x] == those[x] else np.inf
    for channel in range(3):
        here, there = planes[channel, row, left:], planes[channel, other, left + shift :]
        for x in range(len(cost)):
            cost[x] += _COLOR_COST * abs(here[x] - there[x])
