"""Choosing one partition of a hierarchy."""

from numbers import Real

import numpy as np

from saltree._internal.options import check_count
from saltree._internal.types import Bools, Floats, Ints
from saltree.errors import HierarchyError, OptionError
from saltree.graph.raster import look_up
from saltree.graph.schema import PYRAMID, STACK, TREE
from saltree.graph.skeleton import Skeleton
from saltree.graph.trees import owners


def select_cut(
    regions: Skeleton,
    n_regions: int | None = None,
    altitude: float | None = None,
    level: int | None = None,
) -> Bools:
    """Flag the rows of the partition that one of the three arguments names."""
    if sum(choice is not None for choice in (n_regions, altitude, level)) != 1:
        raise OptionError("name a cut by exactly one of n_regions, altitude and level")
    if n_regions is not None:
        step = _step_of_count(regions, n_regions)
    elif altitude is not None:
        step = _step_of_altitude(regions, altitude)
    else:
        regions.require("a cut by level", STACK, PYRAMID)
        check_count("level", level, least=0)
        if level not in regions.birth:
            raise OptionError(f"there is no level {level}; the root is at {regions.birth[-1]}")
        step = int(level or 0)
    return (regions.birth <= step) & (step < regions.death)


def _step_of_count(regions: Skeleton, n_regions: int) -> int:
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


def _step_of_altitude(regions: Skeleton, altitude: float) -> int:
    if not isinstance(altitude, Real) or np.isnan(altitude):
        raise OptionError(f"altitude must be a number; got {altitude!r}")
    done = np.flatnonzero(~regions.is_leaf & (rising_altitudes(regions) <= altitude))
    return int(done[-1]) if len(done) else -1


def rising_altitudes(regions: Skeleton) -> Floats:
    """Return for each merge the highest altitude up to it, since costs need not rise."""
    regions.require("working with altitudes", TREE)
    merges = np.where(regions.is_leaf, -np.inf, regions["altitude"])
    return np.where(regions.is_leaf, 0, np.maximum.accumulate(merges))


def label_image(regions: Skeleton, chosen: Bools, values: Ints) -> Ints:
    """Give each working pixel the value of the chosen row that holds it, and -1 if none does."""
    owner = owners(regions.container, chosen)
    table = regions.labels.table(np.append(values, -1)[owner[regions.labeled]], outside=-1)
    # Layers of a pyramid that hold no chosen row are -1 throughout.
    labels: Ints = look_up(table.astype(np.int32), regions.labels.layers).max(axis=0)
    return labels
