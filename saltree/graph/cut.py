"""One partition of a hierarchy: choosing it, and its members as arrays."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from saltree._internal.options import check_choice, check_count
from saltree._internal.types import Array, Bools, Floats, Ints
from saltree.errors import HierarchyError, OptionError
from saltree.graph.adjacency import partition_boundaries
from saltree.graph.arrays.labels import look_up
from saltree.graph.arrays.partition import Boundaries, Cracks, overlaps
from saltree.graph.arrays.statistics import checked_pixels
from saltree.graph.arrays.trees import COMBINATIONS, gather_up, owners
from saltree.graph.schema import PYRAMID, STACK, TREE
from saltree.graph.storage import no_region
from saltree.image import Grid

if TYPE_CHECKING:
    from saltree.graph.regions import Regions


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

    def __init__(self, regions: Regions, chosen: Bools) -> None:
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
        pixels = checked_pixels(values, grid)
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
        check_choice("how", how, COMBINATIONS)
        columns = given.reshape(len(given), -1).astype(np.float64)
        member, _, area, share = self._pieces
        if how == "sum":
            result = self._gather(columns[member] * share[:, None])
        elif how == "mean":
            result = self._gather(columns[member] * area[:, None]) / self._gather(area[:, None])
        else:
            sign = 1 if how == "max" else -1
            result = sign * self._gather(sign * columns[member], maximum=True)
        result[self.rows] = columns  # free of rounding
        return result.reshape(-1, *given.shape[1:])

    @cached_property
    def _pieces(self) -> tuple[Ints, Ints, Floats, Floats]:
        """The overlaps of members with the regions of the label images.

        Each has its member, that region's row, its area, and its share of the member.
        """
        regions, areas = self._regions, self._regions["area"]
        if (areas <= 0).any():
            node = regions.describe(int(np.argmax(areas <= 0)))
            raise HierarchyError(f"'area' of {node} must be above 0, to weigh by it")
        if regions.structure == PYRAMID:  # its levels do not nest
            edges = regions.picture.grid.edges
            found = [overlaps(self.labels, image, edges) for image in regions.labels.layers]
            member, nodes, size = map(np.concatenate, zip(*found, strict=True))
            rows = regions.nodes.searchsorted(nodes)
        else:
            rows = regions.labeled
            member, size = self.owner[rows], areas[rows]
        share = size / np.bincount(member, size * regions.is_leaf[rows])[member]
        return member, rows, share * areas[self.rows][member], share

    def _gather(self, values: Floats, *, maximum: bool = False) -> Floats:
        """Gather the values of the pieces up a forest in which they hang below their rows."""
        parent, count = np.append(self._pieces[1], self._regions.container), len(values)
        start = np.full((len(self._regions), values.shape[1]), -np.inf if maximum else 0.0)
        forest = np.where(parent < 0, -1, parent + count)
        return gather_up(forest, np.vstack([values, start]), maximum=maximum, in_place=True)[count:]


def select_cut(
    regions: Regions,
    n_regions: int | None = None,
    altitude: float | None = None,
    level: int | None = None,
    nodes: Iterable[Hashable] | None = None,
) -> Bools:
    """Flag the rows of the partition that one of the four arguments names."""
    if sum(choice is not None for choice in (n_regions, altitude, level, nodes)) != 1:
        raise OptionError("name a cut by exactly one of n_regions, altitude, level and nodes")
    if nodes is not None:
        return _cut_of_nodes(regions, nodes)
    if altitude is not None:
        return _cut_at_altitude(regions, altitude)
    if n_regions is not None:
        step = _step_of_count(regions, n_regions)
    else:
        regions.require("a cut by level", STACK, PYRAMID)
        check_count("level", level, least=0)
        if level not in regions.birth:
            raise OptionError(f"there is no level {level}; the root is at {regions.birth[-1]}")
        step = int(level or 0)
    return (regions.birth <= step) & (step < regions.death)


def _step_of_count(regions: Regions, n_regions: int) -> int:
    check_count("n_regions", n_regions)
    if regions.structure != TREE:
        sizes = np.bincount(regions.birth).tolist()
        if n_regions not in sizes:
            raise OptionError(f"no level has {n_regions} regions; their sizes are {sizes}")
        return int(sizes.index(n_regions))
    steps = np.append(-1, np.flatnonzero(~regions.is_leaf))
    if n_regions > len(steps):
        raise HierarchyError(f"cannot cut {n_regions} regions from a tree of {len(steps)} leaves")
    return int(steps[-n_regions])


def _cut_at_altitude(regions: Regions, altitude: float) -> Bools:
    if not isinstance(altitude, Real) or np.isnan(altitude):
        raise OptionError(f"altitude must be a number; got {altitude!r}")
    is_whole = regions.is_leaf | (rising_altitudes(regions) <= altitude)
    return is_whole & ~np.append(is_whole[regions.parent[:-1]], False)


def rising_altitudes(regions: Regions) -> Floats:
    """Return for each merge the highest altitude of those within it, and 0 for a leaf."""
    regions.require("working with altitudes", TREE)
    merges = np.where(regions.is_leaf, -np.inf, regions["altitude"])
    return np.where(regions.is_leaf, 0, regions.over_descendants(merges, "max"))


def _cut_of_nodes(regions: Regions, nodes: Iterable[Hashable]) -> Bools:
    regions.require("a cut by nodes", TREE, STACK)
    chosen = flag_nodes(regions, nodes)
    owner = owners(regions.parent, chosen)
    if len(inner := np.flatnonzero(chosen & (owner != np.arange(len(owner))))):
        part, whole = map(regions.describe, (inner[0], owner[inner[0]]))
        raise HierarchyError(f"the nodes of a cut must not overlap, but {part} lies in {whole}")
    if len(bare := np.flatnonzero(regions.is_leaf & (owner < 0))):
        leaf = regions.describe(bare[0])
        raise HierarchyError(f"the nodes of a cut must cover the picture, but none holds {leaf}")
    return chosen


def flag_nodes(regions: Regions, nodes: Iterable[Hashable]) -> Bools:
    """Flag the rows of some regions."""
    if not isinstance(nodes, Iterable):
        raise OptionError(f"expected a list of nodes; got {nodes!r:.60}")
    listed = list(nodes)
    for node in listed:
        if isinstance(node, bool | np.bool_):  # a dict would take them for the nodes 0 and 1
            raise OptionError("expected nodes, and not flags; pass saltree.Regions(h).nodes[flags]")
        if node not in regions.graph or node in regions.other_nodes:
            raise no_region(regions.graph, node)
    return np.isin(regions.nodes, np.array(listed, np.int64))


def label_image(regions: Regions, chosen: Bools, values: Ints) -> Ints:
    """Give each working pixel the value of the chosen row that holds it, and -1 if none does."""
    owner = owners(regions.container, chosen)
    table = regions.labels.table(np.append(values, -1)[owner[regions.labeled]], outside=-1)
    # Levels of a pyramid that hold no chosen row are -1 throughout.
    labels: Ints = look_up(table.astype(np.int32), regions.labels.layers).max(axis=0)
    return labels
