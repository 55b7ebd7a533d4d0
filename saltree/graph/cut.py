"""One partition of a hierarchy as arrays, for array cues."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from saltree._internal.types import Array, Bools, Floats, Ints
from saltree.errors import HierarchyError
from saltree.graph.adjacency import partition_boundaries
from saltree.graph.boundaries import Boundaries, Cracks
from saltree.graph.cuts import label_image
from saltree.graph.pieces import Pieces
from saltree.graph.pooling import checked_pixels
from saltree.graph.skeleton import Skeleton
from saltree.graph.trees import owners
from saltree.image import Grid


class Cut:
    """The regions of one partition, which it numbers from 0 in ascending order of id.

    Get one from `Regions.cut`. Each part is computed when it is first asked for.

    Parameters
    ----------
    regions : Regions
        The read of the whole graph.
    chosen : ndarray of bool
        Which rows are in the partition.

    Attributes
    ----------
    rows : ndarray of int
        The row in `regions` of each member.

    Examples
    --------
    >>> import numpy as np, saltree
    >>> h = saltree.from_merges(np.zeros((1, 4)), [[0, 1, 1, 2]], [[0, 1], [2, 3]])
    >>> cut = saltree.Regions(h).cut(2)
    >>> cut.rows, cut.owner
    (array([2, 3]), array([ 1,  1,  0,  1, -1]))
    >>> cut.lift([8, 4])
    array([4., 4., 8., 4., 5.])
    """

    def __init__(self, regions: Skeleton, chosen: Bools) -> None:
        self._regions, self._chosen = regions, chosen
        self._member = np.cumsum(chosen) - 1
        self.rows = np.flatnonzero(chosen)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def owner(self) -> Ints:
        """For each row of `regions`, the member at or above it, and -1 for rows above the cut."""
        row = owners(self._regions.parent, self._chosen)
        return np.where(row < 0, -1, self._member[row])

    @cached_property
    def labels(self) -> Ints:
        """The member at each working pixel, and -1 outside a subtree."""
        return label_image(self._regions, self._chosen, self._member)

    @cached_property
    def boundaries(self) -> Boundaries:
        """The members `first` and `second` of each adjacency edge, and its `length`."""
        first, second, length = partition_boundaries(self._regions, self._chosen)
        return Boundaries(self._member[first], self._member[second], length)

    def mean_along_boundaries(self, values: ArrayLike) -> Floats:
        """Average per-pixel values, such as a contour map, along each of the `boundaries`.

        Parameters
        ----------
        values : array, H x W or H x W x C
            At the size of the input or at the working size. The pixels on both sides count.

        Returns
        -------
        ndarray
            A number or vector for each boundary. It is 0 for an edge that was added between
            regions that do not touch.

        Raises
        ------
        ImageError
            If the values have another size, or are not all finite numbers.
        """
        grid, labels = self._regions.picture.grid, self.labels
        pixels = checked_pixels(np.asarray(values), grid)
        if pixels.shape[:2] != grid.working_shape:
            grid, labels = Grid.fit(grid.shape, None), grid.enlarge(labels)
        cracks, flat = Cracks.find(labels, grid), pixels.reshape(labels.size, -1)
        middles = (flat[cracks.before].astype(np.float64) + flat[cracks.after]) / 2
        touching = cracks.boundaries()
        means = np.zeros((len(touching.length) + 1, flat.shape[1]))  # the last serves the others
        for channel, middle in enumerate(middles.T):
            means[:-1, channel] = cracks.boundaries(middle).length / touching.length
        return means[touching.find(self.boundaries)].reshape(-1, *pixels.shape[2:])

    def lift(self, values: ArrayLike, how: str = "mean") -> Floats:
        """Carry the members' values to all rows of `regions`, as `saltree.lift` does.

        Parameters
        ----------
        values : array
            A number or vector for each member.
        how : {"mean", "sum", "min", "max"}
            How a region combines the members inside it. The mean is weighted by area.

        Returns
        -------
        ndarray
            A number or vector for each row.

        Raises
        ------
        HierarchyError
            If the values are not numbers, one for each member.
        """
        given: Array = np.asarray(values)
        if given.shape[:1] != (len(self),) or given.dtype.kind not in "biuf":
            raise HierarchyError(
                f"expected numbers for each of the cut's {len(self)} regions; "
                f"got {given.dtype} of shape {given.shape}"
            )
        return self._pieces.combine(given, how)

    @cached_property
    def _pieces(self) -> Pieces:
        return Pieces.of(self._regions, self._chosen)
