"""The same hierarchy with fewer working pixels."""

import numpy as np

from saltree._internal.types import Floats, Ints
from saltree.graph.arrays.labels import Labels
from saltree.graph.arrays.partition import Boundaries, Cracks, contact
from saltree.graph.arrays.trees import common_ancestors, gather_up
from saltree.graph.regions import Regions
from saltree.image.grid import Grid
from saltree.image.working import WorkingPicture

# With fewer cells for each region, too many regions would lose their shape.
_CELLS_PER_REGION = 16


def at_working_size(regions: Regions, size: int) -> Regions:
    """Read a copy of a hierarchy whose pixels and labels are those of a smaller working size.

    An outline is shorter at a coarser size, so ``perimeter`` and ``boundary`` shrink with it.
    All other attributes stay as they are.
    """
    old = regions.picture.grid
    size = max(size, int(np.sqrt(_CELLS_PER_REGION * len(regions.labeled))))
    grid = Grid.fit(old.shape, size)
    if np.prod(grid.working_shape) >= np.prod(old.working_shape):
        return regions
    step = Grid(old.working_shape, grid.working_shape)
    h = regions.graph.copy()
    colors = WorkingPicture(
        grid, step.shrink(regions.picture.rgb), exposure=regions.picture.exposure
    )
    h.graph["picture"] = colors.with_layers(regions.picture.layers)
    h.graph["labels"] = Labels(np.stack([_sampled(layer, step) for layer in regions.labels.layers]))
    h.graph["labels"].stand_for(grid, regions.labels.footprints(regions.picture))
    small = Regions(h)
    shrinkage = (_inner_outlines(small) + 1) / (_inner_outlines(regions) + 1)
    border, edges = small["border"], small.adjacency
    small.write("perimeter", border + (small["perimeter"] - border) * shrinkage)
    if len(edges):
        edges.write(
            "boundary",
            edges["boundary"] * np.sqrt(shrinkage[edges.first] * shrinkage[edges.second]),
        )
    return small


def _sampled(labels: Ints, grid: Grid) -> Ints:
    """Take the label at the middle of each cell, and give a cell to each label that this misses."""
    sampled = grid.sample(labels).copy()
    flat, counts = sampled.reshape(-1), np.bincount(sampled.ravel() + 1, minlength=labels.max() + 2)
    places = np.flatnonzero((counts == 0)[labels + 1])
    missed, first = np.unique(labels.flat[places], return_index=True)
    cells = np.ravel_multi_index(
        grid.cell_of(*np.divmod(places[first], labels.shape[1])), sampled.shape
    )
    for label, cell in zip(missed.tolist(), cells.tolist(), strict=True):
        while counts[flat[cell] + 1] < 2:  # the last cell of another region
            cell = (cell + 1) % len(flat)
        counts[flat[cell] + 1] -= 1
        flat[cell] = label
    return sampled


def _inner_outlines(regions: Regions) -> Floats:
    """Return the length of each row's outline within the picture, as the label images have it."""
    length = np.zeros(len(regions))
    for layer in regions.labels.layers:
        first, second, shared = Cracks.find(layer.copy(), regions.picture.grid).boundaries()
        first, second = regions.nodes.searchsorted([first, second])
        length += contact(Boundaries(first, second, shared), len(length))
        if len(regions.labels.layers) == 1:
            length -= 2 * np.bincount(
                common_ancestors(regions.parent, first, second), shared, len(length)
            )
    return gather_up(regions.container, length).clip(0)
