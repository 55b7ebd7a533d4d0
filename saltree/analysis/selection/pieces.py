"""What the second network reads: the leaves, split where the outline of the object may run."""

import math

import numpy as np

from saltree._internal.jit import kernel
from saltree._internal.logistic import logistic
from saltree._internal.types import Floats, Ints
from saltree.analysis.selection.leaves import Leaves
from saltree.analysis.selection.marks import Marks
from saltree.analysis.selection.measures import (
    by_side,
    columns,
    log_gap,
    of_marks,
    of_outline,
    of_points,
    squared_gaps,
)
from saltree.analysis.selection.network import Inputs
from saltree.analysis.selection.patches import Patches
from saltree.analysis.selection.splitting import N_LATTICES, seeds_around, split_leaves
from saltree.graph.arrays.labels import look_up
from saltree.graph.arrays.partition import Cracks
from saltree.inference.strokes import majority

#: The finest seeds take about so many steps along the outline, which bounds the pieces.
_STEPS = 280
_DOUBTFUL, _SMOOTHING = 1.5, 30.0
#: The squares in which the first guess is averaged, as shares of the object's side.
_RADII = np.array([0.02, 0.05, 0.12, 0.3])


def split(patches: Patches, logits: Floats, marks: Marks) -> tuple[Patches, Ints]:
    """Split finely along the outline and around the points. Return each piece's leaf too."""
    labels = patches.labels
    cracks = Cracks.find(labels, patches.picture.grid)
    padded = np.append(logits, -np.inf)  # for pixels outside a subtree
    one, other = padded[cracks.first], padded[cracks.second]
    is_outline = (one > 0) != (other > 0)
    is_doubtful = ~is_outline & (np.minimum(abs(one), abs(other)) < _DOUBTFUL)
    spacing = max(2, math.ceil((is_outline.sum() + is_doubtful.sum() / 6) / _STEPS))

    seeds, cells = np.zeros(labels.shape, bool), np.column_stack(marks.cells)
    for which, finest in ((is_outline, 0), (is_doubtful, 1)):
        places = np.column_stack(np.divmod(cracks.before[which], labels.shape[1]))
        seeds_around(places, spacing, 1, seeds, finest)
    overruled = (logits[labels[marks.cells]] > 0) != marks.inside
    seeds_around(cells[overruled], spacing, 1, seeds, finest=1)
    seeds_around(cells[marks.points], spacing, 2, seeds)
    seeds[tuple(cells[np.union1d(marks.points, np.arange(marks.n_clicks))].T)] = True
    pieces, leaf = split_leaves(labels, patches.picture.planes, seeds, spacing << (N_LATTICES + 1))
    return patches.pieces(pieces, leaf), leaf


def starting_logits(logits: Floats, leaf: Ints) -> Floats:
    """Return what the second network adds to: the leaves' logits, within its reach."""
    return np.asarray(logits.clip(-6, 6)[leaf])


def piece_inputs(
    leaves: Leaves, logits: Floats, pieces: Patches, leaf: Ints, marks: Marks
) -> Inputs:
    patches, guess = leaves.patches, logistic(logits)
    unit = math.sqrt(max(float(guess @ patches.area), 100))
    marked = pieces.labels[marks.cells]
    at, inside = marked[marks.points], marks.inside[marks.points]
    level, sizes = logits.clip(-9, 9)[leaf] / 3, 0.5 * np.log(pieces.area / unit**2) + 3
    blurred = _blurred(patches, guess, pieces.centroid, unit)
    distances = squared_gaps(marks.pixels[marks.points].astype(float), pieces.centroid)
    pairs = columns(
        (len(at), len(pieces)),
        log_gap(distances, unit, 1e-4) + 1,
        4 * np.sqrt(distances).clip(max=unit / 2) / unit - 1,
        log_gap(squared_gaps(pieces.lab[at], pieces.lab), 20),
        leaf[at, None] == leaf,
        np.abs(blurred[1, at, None] - blurred[1]),
    )
    points = columns((len(at),), *of_points(marks, unit), level[at], *blurred[:, at])
    is_across = leaf[pieces.edges.first] != leaf[pieces.edges.second]
    is_outline = (level[pieces.edges.first] > 0) != (level[pieces.edges.second] > 0)
    paths = [pieces.path_lengths(at[which], nearest=True) for which in (inside, ~inside)]
    own = columns(
        (len(pieces),),
        level,
        2 * guess[leaf] - 1,
        *blurred,
        sizes,
        0.5 * np.log(pieces.area / patches.area[leaf]) + 1,
        np.log(unit / np.sqrt(patches.area.sum())) + 1.5,
        leaves.scores[leaf],
        *of_outline(pieces),
        2 * pieces.along_outline(is_across),
        3 * pieces.along_outline(is_outline),
        5 * pieces.along_outline(is_across * pieces.contour),
        8 * pieces.along_outline(is_outline * pieces.contour),
        3 * pieces.along_outline(~is_across * np.sqrt(pieces.contour)),
        log_gap(np.square(pieces.lab - patches.lab[leaf]).sum(axis=1), 20) + 1,
        *_color_gaps(patches, guess, pieces.lab, leaf),
        *(0.5 * np.log(each + 1e-3) + 1 for each in paths),
        leaves.flags[-1],
        *of_marks(marks, pieces, majority(marked, marks.inside, len(pieces))),
    )
    sides = by_side(marks, pairs, points)
    return Inputs(own, *sides, pieces.neighbor_means, pieces.smoother(_SMOOTHING))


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
    painted = look_up(np.append(guess, 0).astype(np.float32), patches.labels)
    radii = np.maximum(_RADII * unit * scale.mean(), np.arange(1, len(_RADII) + 1))
    return 4 * _square_means(painted, (places + 0.5) * scale, radii) - 2


@kernel
def _square_means(image: Floats, places: Floats, radii: Floats) -> Floats:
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
