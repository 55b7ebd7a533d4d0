"""Carrying values from the regions of one partition to all others, through what they share."""

from typing import NamedTuple, Self

import numpy as np

from saltree._internal.options import check_choice
from saltree._internal.types import Array, Bools, Floats, Ints
from saltree.errors import HierarchyError
from saltree.graph.boundaries import overlaps
from saltree.graph.cuts import label_image
from saltree.graph.schema import PYRAMID
from saltree.graph.skeleton import Skeleton
from saltree.graph.trees import COMBINATIONS, gather_up, owners


class Pieces(NamedTuple):
    """The overlaps of a partition's members with the regions that the label images name."""

    members: Ints  # the rows of the partition
    member: Ints  # for each piece: its place in `members`
    row: Ints  # its labeled region
    area: Floats
    share: Floats  # of its member
    container: Ints  # for each row

    @classmethod
    def of(cls, regions: Skeleton, chosen: Bools) -> Self:
        members, place, areas = np.flatnonzero(chosen), np.cumsum(chosen) - 1, regions["area"]
        if (areas <= 0).any():
            row = int(np.argmax(areas <= 0))
            raise HierarchyError(
                f"'area' of {regions.describe(row)} must be above 0, to weigh by it"
            )
        if regions.structure == PYRAMID:  # its layers do not nest
            labels = label_image(regions, chosen, place)
            found = [overlaps(labels, each, regions.picture.grid) for each in regions.labels.layers]
            member, nodes, size = map(np.concatenate, zip(*found, strict=True))
            rows = regions.nodes.searchsorted(nodes)
        else:
            rows = regions.labeled
            member, size = place[owners(regions.parent, chosen)[rows]], areas[rows]
        share = size / np.bincount(member, size * regions.is_leaf[rows])[member]
        return cls(members, member, rows, share * areas[members][member], share, regions.container)

    def combine(self, values: Array, how: str) -> Floats:
        """Return the sum, the extreme or the mean by area of the members' values, in each row."""
        check_choice("how", how, COMBINATIONS)
        columns = values.reshape(len(values), -1).astype(np.float64)
        each = columns[self.member]
        if how == "sum":
            result = self._gather(each * self.share[:, None])
        elif how == "mean":
            result = self._gather(each * self.area[:, None]) / self._gather(self.area[:, None])
        else:
            sign = 1 if how == "max" else -1
            result = sign * self._gather(sign * each, maximum=True)
        result[self.members] = columns  # free of rounding
        return result.reshape(-1, *values.shape[1:])

    def _gather(self, values: Floats, *, maximum: bool = False) -> Floats:
        """Gather up a forest in which the pieces hang below their rows."""
        count = len(self.row)
        parent = np.append(self.row, self.container)
        start = np.full((len(self.container), values.shape[1]), -np.inf if maximum else 0.0)
        forest = np.where(parent < 0, -1, parent + count)
        return gather_up(forest, np.vstack([values, start]), maximum=maximum, in_place=True)[count:]

    def majority(self, codes: Ints) -> Ints:
        """Return the members' code that covers most of each row. The lowest wins a tie."""
        tallies = [_Tally() for _ in self.container]
        areas = self.area.round(6).tolist()  # so that equal counts of pixels tie
        for row, code, area in zip(self.row, codes[self.member].tolist(), areas, strict=True):
            tallies[row].add(code, area)
        winners = []
        for row, above in enumerate(self.container.tolist()):
            winners.append(tallies[row].winner)
            if above >= 0:
                # The smaller goes into the larger, which bounds the work by n log n.
                small, large = sorted((tallies[row], tallies[above]), key=len)
                for code, area in small.items():
                    large.add(code, area)
                small.clear()
                tallies[above] = large
        return np.array(winners)


class _Tally(dict[int, float]):
    """The area of each code, with the code that has the most."""

    winner = -1

    def add(self, code: int, area: float) -> None:
        self[code] = total = self.get(code, 0.0) + area
        if self.winner < 0 or (total, -code) > (self[self.winner], -self.winner):
            self.winner = code
