"""What the networks read of the marks: all that were made so far, and what the newest asks for."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.spatial import KDTree

from saltree._internal.types import Array, Bools, Floats, Ints
from saltree.image import Grid
from saltree.inference.strokes import majority
from saltree.interactive.marks import Mark

_UNMARKED = -1
#: The networks compare each point with each patch, so the points of a side and a stroke are few.
_MOST_OF_SIDE, _MOST_OF_STROKE = 16, 6
#: Distances to a stroke are measured to at most so many of its pixels.
_MOST_WRONG = 256


@dataclass(frozen=True)
class Marked:
    """The box, the side of each marked working pixel, and some points that stand for the marks."""

    grid: Grid
    box: Ints | None
    sides: Array  # 1 inside, 0 outside
    #: For each point, oldest first: its row and column in the input, and whether it is of a stroke.
    table: Ints

    @classmethod
    def of_box(cls, grid: Grid, box: Ints | None) -> Self:
        unmarked = np.full(grid.working_shape, _UNMARKED, np.int8)
        return cls(grid, box, unmarked, np.empty((0, 3), np.int64))

    def with_mark(self, mark: Mark) -> Self:
        """Add a mark, which replaces what lies under it."""
        sides, pixels = self.sides.copy(), mark.pixels
        sides[self.grid.cell_of(*pixels.T)] = mark.label
        cells = self.grid.cell_of(*self.points.T)
        count = min(math.ceil(len(pixels) / 8), _MOST_OF_STROKE)
        spread = pixels[(2 * np.arange(count) + 1) * len(pixels) // (2 * count)]
        added = np.roll(spread, -(count // 2), axis=0)  # the middle comes first
        kept = replace(self, sides=sides, table=self.table[sides[cells] == self.sides[cells]])
        return kept.with_points(added, is_stroke=len(pixels) > 1)

    def with_points(self, pixels: Ints, *, is_stroke: bool) -> Self:
        """Add marked pixels as points. The first point inside stays, and each side's latest."""
        table = np.vstack([self.table, np.column_stack([pixels, [is_stroke] * len(pixels)])])
        inside = replace(self, table=table).inside
        of_sides = np.flatnonzero(inside), np.flatnonzero(~inside)
        kept = [of_sides[0][:1], *(each[-_MOST_OF_SIDE:] for each in of_sides)]
        return replace(self, table=table[np.unique(np.concatenate(kept))])

    @property
    def points(self) -> Ints:
        return self.table[:, :2]

    @cached_property
    def cells(self) -> tuple[Ints, Ints]:
        """The points at the working size."""
        return self.grid.cell_of(*self.points.T)

    @cached_property
    def inside(self) -> Bools:
        """Whether each point is inside the object."""
        return np.asarray(self.sides[self.cells] == 1)

    @cached_property
    def places(self) -> Ints:
        """The flat index of each marked working pixel."""
        return np.flatnonzero(self.sides != _UNMARKED)

    def majority(self, labels: Ints, count: int) -> Floats:
        """Return 1 for each label that is mostly marked inside, 0 for outside, and else NaN."""
        return majority(labels.take(self.places), self.sides.take(self.places), count)

    @cached_property
    def in_box(self) -> Floats:
        """1 for the working pixels in the box, and else 0."""
        return self.within_box(np.ones(self.grid.working_shape, np.float32))

    def within_box(self, selection: Floats) -> Floats:
        """Clear a working-size map outside the box."""
        if self.box is None:
            return selection
        (top, bottom), (left, right) = self.grid.cell_of(*(self.box.reshape(2, 2) - [[0], [1]]).T)
        cleared, box = np.zeros_like(selection), np.s_[top : bottom + 1, left : right + 1]
        cleared[box] = selection[box]
        return cleared


@dataclass(frozen=True)
class Request:
    """A mark that contradicts the selection, and so asks it to grow or to shrink."""

    grid: Grid
    before: Floats  # the selection, at the working size
    mark: Mark

    @property
    def sign(self) -> int:
        return 1 if self.mark.label else -1

    @cached_property
    def is_settled(self) -> Bools:
        """The working pixels that are on the mark's side already, and stay there."""
        settled = (self.before > 0.5) == self.mark.label
        if self.mark.kind == "mask":  # it can be exact, so pieces must not cross its outline
            settled[self.grid.cell_of(*self.mark.pixels.T)] = True
        return np.asarray(settled)

    @cached_property
    def wrong(self) -> Ints:
        """Some of the mark's pixels that are on the other side."""
        pixels = self.mark.pixels
        wrong = pixels[(self.before[self.grid.cell_of(*pixels.T)] > 0.5) != self.mark.label]
        return np.asarray(wrong[:: len(wrong) // _MOST_WRONG + 1])

    @property
    def deepest(self) -> Ints:
        """The wrong pixel that is furthest from the selection's outline."""
        return np.asarray(self.wrong[self._outline.query(self.wrong)[0].argmax()])

    def features(self, places: Floats, before: Floats) -> list[Floats | float]:
        """Describe places by where they lie to the outline, and to the nearest wrong pixel.

        Lengths are in depths of that pixel: a click in the middle of an error tells its thickness.
        `before` is the selection's value at each place.
        """
        gap, nearest = KDTree(self.wrong).query(places)
        depth, normal = (each[nearest] for each in self._from_outline(self.wrong))
        own_depth, own_normal = self._from_outline(places)
        wrong = self.wrong[nearest]
        across = np.einsum("ij,ij->i", places - wrong, normal) / depth
        gap, own_depth = gap / depth, own_depth / depth
        along = np.sqrt((gap**2 - across**2).clip(0))
        to_border = np.minimum(wrong + 1, np.subtract(self.grid.shape, wrong)).min(axis=1)
        side = math.sqrt((self.before > 0.5).mean() * math.prod(self.grid.shape) + 1)
        in_band = 1 / (1 + (own_depth / 2) ** 4)
        unsigned = [
            1,
            np.log(depth / side) / 2 + 1.5,
            np.log(gap + 0.3) - 1.5,
            np.log(own_depth + 0.1).clip(max=2),
            self.mark.kind != "point",
        ]
        signed = [
            *unsigned,
            3 / (1 + gap**6),
            3 / (1 + (gap / 3) ** 2),
            in_band,
            3 * in_band / (1 + (gap / 6) ** 2),
            np.tanh(across / 2) / (1 + (along / 10) ** 2),
            np.einsum("ij,ij->i", own_normal, normal) * in_band,
            np.log(to_border / depth).clip(-2, 1) - 1,
            self.mark.kind == "mask",
        ]
        return [4 * before - 2, *unsigned, *(self.sign * each for each in signed)]

    def _from_outline(self, places: Array) -> tuple[Floats, Floats]:
        """Return the distance from the outline to each place, and the direction."""
        distance, nearest = self._outline.query(places)
        distance += 0.25
        return distance, (places - self._outline.data[nearest]) / distance[:, None]

    @cached_property
    def _outline(self) -> KDTree:
        """The middles of the cracks around the selection, in pixels of the input."""
        chosen, (rows, columns) = self.before > 0.5, self.grid.edges
        found = [-np.array([self.grid.shape], float)]  # for a selection of the whole picture
        for down, differs in enumerate(
            (chosen[:, 1:] != chosen[:, :-1], chosen[1:] != chosen[:-1])
        ):
            y, x = np.divmod(np.flatnonzero(differs), differs.shape[1])
            ends = rows[y + down] + rows[y + 1], columns[x + 1 - down] + columns[x + 1]
            found.append(np.column_stack(ends) / 2 - 0.5)
        return KDTree(np.vstack(found), balanced_tree=False)


class Step(NamedTuple):
    """What guides one run of the networks. The first run has no request."""

    marked: Marked
    request: Request | None

    @property
    def kind(self) -> str:
        """Each kind has its own networks, which read further features of the request or the box."""
        return "later" if self.request else "first" if self.marked.box is None else "box"
