"""Cues that rework the scores of another cue."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from saltree._internal.types import Floats
from saltree.cues.base import Cue, CueLike, as_cue
from saltree.graph import Regions
from saltree.graph.painting import min_max


@dataclass(frozen=True)
class Transform(Cue):
    """The base of cues that rework another, which can be any cue or node attribute."""

    cue: CueLike

    @cached_property
    def source(self) -> Cue:
        """The cue that is reworked."""
        return as_cue(self.cue)

    @property
    def name(self) -> str:
        return f"{super().name}({self.source.name})"

    @property
    def factors(self) -> list[Cue]:
        return self.source.factors

    def columns(self, regions: Regions) -> list[str]:
        return self.source.columns(regions)


@dataclass(frozen=True)
class Normalized(Transform):
    """A cue scaled to 0-1, each column on its own. The root does not count, and is clipped.

    Parameters
    ----------
    by_level : bool
        Scale each level of a stack or pyramid on its own, and a merge tree by its leaves. By
        default all nodes are scaled together.
    """

    by_level: bool = False

    def compute(self, regions: Regions) -> Floats:
        values = self.source(regions)
        counted = np.flatnonzero((regions.parent >= 0) | regions.is_leaf)
        groups = regions.partitions() if self.by_level else [(counted, np.arange(len(regions)))]
        scaled = np.empty_like(values)
        for members, served in groups:
            scaled[served] = min_max(values[served], values[members])
        return scaled.clip(0, 1)
