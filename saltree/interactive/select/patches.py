"""Patches, which are a hierarchy's leaves or their pieces, and what both networks read of them.

The constants in each measure bring it to about the range from -2 to 2.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import csgraph, csr_array

from saltree._internal.jit import kernel
from saltree._internal.types import Array, Bools, Floats, Ints
from saltree.graph import Regions
from saltree.graph.arrays.labels import look_up
from saltree.graph.arrays.partition import Boundaries, Cracks, Moments, contact
from saltree.graph.schema import SIGMA_COLOR, SIGMA_CONTOUR
from saltree.graph.table import Table, subtable
from saltree.image.working import WorkingPicture
from saltree.inference.energy import Energy
from saltree.inference.solvers.conjugate_gradients import Approximation
from saltree.inference.solvers.elimination import approximate_inverse
from saltree.interactive.select.guidance import Marked, Step


@dataclass(frozen=True)
class Patches:
    """A row for each patch. Lengths are in pixels of the input, and labels at the working size."""

    picture: WorkingPicture
    labels: Ints
    area: Floats
    centroid: Floats
    lab: Floats
    border: Floats
    edges: Boundaries
    weight: Floats

    def __len__(self) -> int:
        return len(self.area)

    @classmethod
    def of_leaves(cls, regions: Regions) -> Self:
        leaves, place = leaf_table(regions), np.cumsum(regions.is_leaf) - 1
        ids = regions.labels.table(place[regions.labeled].astype(np.int32), outside=-1)
        edges = regions.adjacency.among(regions.is_leaf)
        return cls(
            regions.picture,
            look_up(ids, regions.labels.layers[0]),
            leaves.nonnegative("area").clip(1),
            leaves["centroid"],
            leaves["lab"],
            leaves.nonnegative("border"),
            Boundaries(place[edges.first], place[edges.second], edges.nonnegative("boundary")),
            edges.nonnegative("weight"),
        )

    def pieces(self, labels: Ints, owner: Ints) -> Self:
        """Measure pieces, of which `owner` names the patches.

        An edge between pieces of two patches keeps their weight. The others are weighed by color.
        """
        moments = Moments.measure(self.picture, labels, len(owner) + 1)  # the last row is for -1
        moments = Moments(*(part[:-1] for part in moments))
        edges = Cracks.find(labels, self.picture.grid).boundaries()
        one, other, lab = owner[edges.first], owner[edges.second], moments.lab
        weight = np.exp(-np.square(lab[edges.first] - lab[edges.second]).sum(1) / SIGMA_COLOR**2)
        across = np.flatnonzero(one != other)
        ends = np.minimum(one, other)[across], np.maximum(one, other)[across]
        weight[across] = np.append(self.weight, 0)[self.edges.find(Boundaries(*ends, weight))]
        centroid = moments.sums[:, 1:3] / moments.area[:, None]
        return type(self)(
            self.picture, labels, moments.area, centroid, lab, moments.border, edges, weight
        )

    def paint(self, values: Array) -> Array:
        """Return a value of each patch as a working-size image, with 0 outside a subtree."""
        return look_up(np.append(values, values.dtype.type(0)), self.labels)

    def means(self, image: Array) -> Floats:
        """Return each patch's mean of a working-size image."""
        return _means(self.labels.ravel(), image.ravel(), len(self))

    def at_points(self, marked: Marked) -> tuple[Ints, Bools]:
        """Return the patch under each of the marks' points, and whether that point is inside."""
        return self.labels[marked.cells], marked.inside

    def sides(self, marked: Marked) -> Floats:
        """Return 1 for each patch that is mostly marked inside, 0 for outside, and else NaN."""
        return marked.majority(self.labels, len(self))

    @cached_property
    def contour(self) -> Floats:
        """The strength in 0-1 of the contour that would give each edge its weight."""
        return np.asarray((-SIGMA_CONTOUR * np.log(self.weight + 1e-30)).clip(0, 1))

    @cached_property
    def contact(self) -> Floats:
        """The length along which each patch touches others, kept above 0 for division."""
        return contact(self.edges, len(self)) + 1e-6

    def along_outline(self, values: Floats) -> Floats:
        """Return each patch's mean of a value on its edges."""
        weighed = self.edges._replace(length=self.edges.length * values)
        return contact(weighed, len(self)) / self.contact

    def outline_features(self) -> list[Floats]:
        """Describe each patch by the share of its outline on the border, and by its raggedness."""
        outline = self.border + self.contact
        return [self.border / outline, np.log(outline / np.sqrt(self.area) + 1) - 2]

    def mark_features(self, marks: Marked) -> list[Any]:
        """Describe each patch by the marks on it, their number, and its place in the box."""
        sides, n_inside = self.sides(marks), marks.inside.sum()
        counts = np.log1p([n_inside, len(marks.points) - n_inside]) - 0.7
        described = [sides == 1, sides == 0, *counts]
        if marks.box is None:
            return [*described, 0, 0, 0, 0]
        start, end = marks.box.reshape(2, 2) - 0.5
        offsets = np.abs(2 * self.centroid - start - end) / (end - start)
        depth = np.tanh(4 * (1 - offsets))
        return [
            *described,
            1,
            depth.min(axis=1),
            depth.max(axis=1),
            offsets.clip(max=2).mean(axis=1),
        ]

    def step_features(self, step: Step, pairs: Floats) -> list[Any]:
        """Describe each patch by the request and its pair with the newest point, or by the box."""
        if step.request is None:
            return [] if step.marked.box is None else self._box_features(step.marked)
        placed = step.request.features(self.centroid, self.means(step.request.before))
        return [*placed, *(step.request.sign * pairs[-1].T)]

    def _box_features(self, marked: Marked) -> list[Any]:
        """Most objects fill the ellipse in their box, and lie wholly within the box."""
        start, end = np.reshape(np.asarray(marked.box), (2, 2)) - 0.5
        radius = np.hypot(*((2 * self.centroid - start - end) / (end - start)).T)
        share = self.means(marked.in_box)
        size = np.log(share * self.area / np.prod(end - start) + 1e-3) / 2 + 2
        return [4 * share - 2, 2 * share**8, size, *(2 * np.tanh(k * (1 - radius)) for k in (2, 8))]

    def neighbor_means(self, values: Floats) -> Floats:
        """Average the columns over each patch's neighbors, by the length of the common boundary."""
        sums = neighbor_sums(*self.edges, np.ascontiguousarray(values, np.float32))
        return np.asarray(sums / self.contact.astype(np.float32)[:, None])

    def energy(self, evidence: Floats, strength: float, clamped: Floats | None = None) -> Energy:
        """Couple two patches by their edge's weight, times its share of their outlines."""
        first, second, length = self.edges
        share = 2 * length / (self.contact[first] + self.contact[second])
        coupling = strength * self.weight * share
        pulls = coupling > 0
        held = np.full(len(self), np.nan) if clamped is None else clamped
        terms = first[pulls], second[pulls], coupling[pulls]
        return Energy(np.arange(len(self)), evidence, np.ones(len(self)), *terms, held)

    def smoother(self, strength: float) -> Approximation:
        """Return a quick, approximate solver of `energy`, for any columns of evidence."""
        return approximate_inverse(self.energy(np.zeros(len(self)), strength))

    def path_lengths(self, sources: Ints, *, nearest: bool = False) -> Floats:
        """Return the least sum of squared contours from each source, or the nearest, to all."""
        lengths = csgraph.dijkstra(self._steps, indices=sources, min_only=nearest)
        return np.asarray(lengths.clip(max=4))

    @cached_property
    def _steps(self) -> Any:
        both = np.array([self.edges[:2], self.edges[1::-1]], np.int32)
        ends = both[:, 0].ravel(), both[:, 1].ravel()
        return csr_array((np.tile(self.contour**2 + 3e-4, 2), ends), (len(self), len(self)))


@kernel
def _means(labels: Ints, values: Array, count: int) -> Floats:
    """Sum by runs of one label, which is several times as fast as `np.bincount`."""
    sums, sizes, start, run = np.zeros(count + 1), np.zeros(count + 1), 0, 0.0  # the last is for -1
    for k in range(len(labels)):
        run += values[k]
        if k + 1 == len(labels) or labels[k + 1] != labels[k]:
            sums[labels[k]] += run
            sizes[labels[k]] += k + 1 - start
            start, run = k + 1, 0.0
    means: Floats = sums[:count] / np.maximum(sizes[:count], 1)
    return means


@kernel
def neighbor_sums(first: Ints, second: Ints, length: Floats, values: Floats) -> Floats:
    sums = np.zeros_like(values)
    for edge in range(len(first)):
        i, j, weight = first[edge], second[edge], np.float32(length[edge])
        for k in range(values.shape[1]):
            sums[i, k] += weight * values[j, k]
        for k in range(values.shape[1]):
            sums[j, k] += weight * values[i, k]
    return sums


def leaf_table(regions: Regions) -> Table:
    """Return the attributes of the leaves alone."""
    return subtable(regions, np.flatnonzero(regions.is_leaf))


def columns(shape: tuple[int, ...], *values: Any) -> Floats:
    """Stack numbers and arrays that broadcast to a shape along a new last axis."""
    table = np.empty((len(values), *shape), np.float32)
    for row, value in enumerate(values):
        table[row] = value
    return np.moveaxis(table, 0, -1)


def squared_norms(points: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", points, points))


def squared_gaps(points: Floats, others: Floats) -> Floats:
    """Return the squared distance of each of the points to each of the others."""
    own, theirs = squared_norms(points), squared_norms(others)
    return np.asarray((own[:, None] - 2 * (points @ others.T) + theirs).clip(0), np.float32)


def log_gap(squared: Floats, unit: float, floor: float = 0.01) -> Floats:
    """Return the logarithm of a distance in a unit. It levels off at the root of `floor`."""
    return np.asarray(0.5 * np.log(squared / np.float32(unit**2) + np.float32(floor)))


def point_features(marks: Marked, unit: float) -> list[Any]:
    """Describe each point by its order, by whether it is of a stroke, and by three distances.

    They are to the nearest point of the other side, of its own side, and among the earlier ones.
    """
    places, inside = marks.points.astype(float), marks.inside
    gaps, order = squared_gaps(places, places), np.arange(len(places))
    is_same = inside[:, None] == inside
    among = ~is_same, is_same & (order[:, None] != order), order[:, None] > order
    nearest = (gaps.min(axis=1, where=which, initial=4 * unit**2) for which in among)
    return [
        inside & (np.cumsum(inside) == 1),
        np.log1p(order) - 1,
        marks.table[:, 2],
        *(log_gap(each, unit, 1e-4) + 1 for each in nearest),
    ]
