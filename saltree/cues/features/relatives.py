"""Another cue's columns as seen from elsewhere: at an ancestor, or as ranks in the image."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from saltree._internal.options import check_number
from saltree._internal.types import Array, Floats, Ints
from saltree.cues.base import Cue
from saltree.cues.features.base import Features
from saltree.cues.features.references import References
from saltree.cues.transforms import Transform, check_list_field
from saltree.errors import CueError, OptionError
from saltree.graph import Regions
from saltree.graph.schema import LOOKS


def ancestors_of_size(regions: Regions, share: float) -> Ints:
    """Return the lowest row, at or above each, that covers this share of the root.

    Within the box of a closer look, that box stands for the root, as it would in a crop. The
    share 1 is always the root.
    """
    whole = np.full(len(regions), regions["area"][-1])
    for box in np.reshape(regions.graph.graph.get(LOOKS, ()) if share < 1 else (), (-1, 4)):
        is_inside = ((regions["bbox"] - box) * (1, 1, -1, -1) >= 0).all(axis=1)
        whole[is_inside] = whole[is_inside].clip(max=np.prod(box[2:] - box[:2]))
    return regions.lowest_ancestor(regions["area"] >= share * whole)


def _check_column_name(name: str, value: object) -> None:
    if not isinstance(value, str):
        raise OptionError(f"{name} must be the name of a column; got {value!r:.60}")


@dataclass(frozen=True)
class _OfColumns(Features, Transform):
    """Works on some columns of a cue, or on all."""

    only: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.only is not None:
            check_list_field(self, "only", _check_column_name)

    @property
    def factors(self) -> list[Cue]:
        return []  # the source is listed where it stands on its own

    def columns(self, regions: Regions) -> list[str]:
        return list(self.table(regions))

    def _chosen(self, regions: Regions) -> dict[str, Floats]:
        values = self.source(regions).reshape(len(regions), -1).T
        table = dict(zip(self.source.columns(regions), values, strict=True))
        for name in self.only or ():
            if name not in table:
                raise CueError(f"cue {self.source.name} has no column {name!r}")
        return table if self.only is None else {name: table[name] for name in self.only}


@dataclass(frozen=True)
class Ancestral(_OfColumns):
    """A cue's columns at each region's smallest ancestor that covers a share of the image.

    A region that is large enough is its own such ancestor. The feature for a column and a share is
    named ``<column>@<share>``. All columns of the first share come first. Reads ``area``.

    Parameters
    ----------
    cue : cue, function or attribute name
        What gives the columns.
    only : sequence of str, optional
        The columns to take, by the names that ``cue.columns`` gives. The default is all.
    shares : sequence of float
        The shares of the root's area, each in 0-1. Within a box of `saltree.look_closer`, those
        below 1 are shares of that box.

    Examples
    --------
    >>> import saltree
    >>> from saltree.cues import Ancestral, Shape
    >>> regions = saltree.Regions(saltree.bpt(saltree.demo_photo(), 10))
    >>> Ancestral(Shape(), only=["shape.fill"]).columns(regions)
    ['shape.fill@0.03', 'shape.fill@0.12']
    """

    shares: tuple[float, ...] = (0.03, 0.12)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_list_field(self, "shares", partial(check_number, zero=True), "{:g}".format)

    def measure(self, regions: Regions) -> dict[str, Array]:
        table = self._chosen(regions)
        above = {share: ancestors_of_size(regions, share) for share in self.shares}
        return {f"{name}@{share:g}": table[name][above[share]] for share in above for name in table}


@dataclass(frozen=True)
class Ranked(_OfColumns):
    """For each column of a cue, the share of the image that has a lower value than the region.

    The image's values are those of the leaves, or of the cut of 200 regions if there are more. The
    feature for a column is named ``rank(<column>)``. Needs a merge tree, and reads ``area``,
    ``centroid`` and ``bbox``.

    Parameters
    ----------
    cue : cue, function or attribute name
        What gives the columns.
    only : sequence of str, optional
        The columns to take, by the names that ``cue.columns`` gives. The default is all.

    Examples
    --------
    >>> import saltree
    >>> regions = saltree.Regions(saltree.bpt(saltree.demo_photo(), 10))
    >>> saltree.cues.Ranked("lab").columns(regions)
    ['rank(lab[0])', 'rank(lab[1])', 'rank(lab[2])']
    """

    def measure(self, regions: Regions) -> dict[str, Array]:
        rank = References.of(regions).rank
        return {f"rank({name})": rank(values) for name, values in self._chosen(regions).items()}
