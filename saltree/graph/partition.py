"""A label image with its regions measured: what every hierarchy is assembled from."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from saltree._internal.jit import in_place_kernel
from saltree._internal.types import Array, Floats, Ints
from saltree.graph.boundaries import Boundaries, Cracks
from saltree.graph.raster import WorkingPicture
from saltree.graph.trees import gather_up

_AREA, _ROW, _COLUMN, _BORDER, _COUNT, _LAB = range(6)

Footprint = tuple[int, tuple[float, ...], tuple[int, ...]]


class Moments(NamedTuple):
    """Measurements of regions in a form that merges exactly, a row for each region."""

    sums: Floats
    extent: Floats  # minus the first row and column, then the ends: a union takes the maximum

    @classmethod
    def measure(cls, picture: WorkingPicture, labels: Ints, n_regions: int) -> Self:
        labels = np.require(labels, np.int32, ["C", "W"])
        sums, extent = np.zeros((n_regions, _LAB + 3)), np.full((n_regions, 4), -np.inf)
        _add_moments(labels, picture.planes, *picture.grid.edges, sums, extent)
        return cls(sums, extent)

    @property
    def area(self) -> Floats:
        return self.sums[:, _AREA]

    @property
    def n_pixels(self) -> Floats:
        """The number of working pixels."""
        return self.sums[:, _COUNT]

    @property
    def border(self) -> Floats:
        return self.sums[:, _BORDER]

    @property
    def lab(self) -> Floats:
        return self.sums[:, _LAB:] / self.sums[:, _COUNT, None]

    def merged(self, parent: Ints, keep: slice | Ints) -> Self:
        """Measure the nodes `keep` of a tree whose first nodes are these regions."""
        inner = ((0, len(parent) - len(self.sums)), (0, 0))
        sums = gather_up(parent, np.pad(self.sums, inner))
        extent = np.pad(self.extent, inner, constant_values=-np.inf)
        return type(self)(sums[keep], gather_up(parent, extent, maximum=True)[keep])

    def footprints(self) -> Iterator[Footprint]:
        """Yield the area, centroid and bounding box of each region, as plain Python values."""
        centroids = self.sums[:, _ROW : _COLUMN + 1] / self.area[:, None]
        boxes = np.abs(self.extent).astype(np.int64)
        return zip(
            self.area.astype(np.int64).tolist(), _tuples(centroids), _tuples(boxes), strict=True
        )

    def attributes(self, perimeter: Floats) -> list[dict[str, Any]]:
        """Return the node attributes of each region, as plain Python values."""
        outlines, borders = (each.astype(np.int64).tolist() for each in (perimeter, self.border))
        return [
            {
                "area": area,
                "centroid": centroid,
                "bbox": box,
                "lab": lab,
                "perimeter": outline,
                "border": border,
            }
            for (area, centroid, box), lab, outline, border in zip(
                self.footprints(), _tuples(self.lab), outlines, borders, strict=True
            )
        ]


def _tuples(rows: Array) -> Iterator[tuple[Any, ...]]:
    return zip(*rows.T.tolist(), strict=True)


@dataclass(frozen=True)
class Partition:
    """The regions 0 to N - 1 of a working-size label image."""

    picture: WorkingPicture
    labels: Ints
    moments: Moments
    cracks: Cracks
    boundaries: Boundaries

    @classmethod
    def measure(cls, picture: WorkingPicture, labels: Ints) -> Self:
        labels = np.require(labels, np.int32, ["C", "W"])
        moments = Moments.measure(picture, labels, int(labels.max()) + 1)
        cracks = Cracks.find(labels, picture.grid)
        return cls(picture, labels, moments, cracks, cracks.boundaries())

    def __len__(self) -> int:
        return len(self.moments.sums)


def contact(boundaries: Boundaries, n_regions: int) -> Floats:
    """Return the length along which each region touches others."""
    first, second, length = boundaries
    both: Floats = np.bincount(np.append(first, second), np.append(length, length), n_regions)  # type: ignore[assignment]
    return both


@in_place_kernel
def _add_moments(
    labels: Ints, lab: Floats, rows: Ints, columns: Ints, sums: Floats, extent: Floats
) -> None:
    height, width = labels.shape
    for row in range(height):
        top, bottom = rows[row], rows[row + 1]
        column = 0
        while column < width:  # one run of equal labels at a time
            start, label = column, labels[row, column]
            light = red = yellow = 0.0
            while column < width and labels[row, column] == label:
                light += lab[0, row, column]
                red += lab[1, row, column]
                yellow += lab[2, row, column]
                column += 1
            left, right = columns[start], columns[column]
            area = (bottom - top) * (right - left)
            sums[label, _AREA] += area
            sums[label, _ROW] += area * (top + bottom - 1) / 2
            sums[label, _COLUMN] += area * (left + right - 1) / 2
            sums[label, _BORDER] += (right - left) * ((row == 0) + (row == height - 1))
            sums[label, _BORDER] += (bottom - top) * ((start == 0) + (column == width))
            sums[label, _COUNT] += column - start
            sums[label, _LAB] += light
            sums[label, _LAB + 1] += red
            sums[label, _LAB + 2] += yellow
            extent[label, 0] = max(extent[label, 0], -top)
            extent[label, 1] = max(extent[label, 1], -left)
            extent[label, 2] = bottom
            extent[label, 3] = max(extent[label, 3], right)
