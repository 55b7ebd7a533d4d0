"""Cues that rework the scores of another cue."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from saltree._internal.options import check_flag
from saltree._internal.parts import NO_OPTION
from saltree._internal.types import Floats
from saltree.cues.base import Cue, CueLike, as_cue
from saltree.cues.fields import check_cue_field
from saltree.graph import Regions


@dataclass(frozen=True)
class Transform(Cue):
    """The base of cues that rework another, which can be any cue or node attribute."""

    cue: CueLike = field(metadata=NO_OPTION)

    def __post_init__(self) -> None:
        check_cue_field(self, "cue")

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
    """A cue scaled to 0-1, each column on its own, as (value - least) / (greatest - least).

    The root does not count, and is clipped. A column that does not vary gives 0.

    Parameters
    ----------
    cue : cue, function or attribute name
        What gives the values.
    by_level : bool
        Scale each level of a stack or pyramid on its own, and a merge tree by its leaves. By
        default all nodes are scaled together.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 10)
    >>> float(saltree.score(h, saltree.cues.Normalized("area")).max())
    1.0
    """

    by_level: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        check_flag("by_level", self.by_level)

    def compute(self, regions: Regions) -> Floats:
        values = self.source(regions)
        counted = np.flatnonzero((regions.parent >= 0) | regions.is_leaf)
        groups = regions.partitions() if self.by_level else [(counted, np.arange(len(regions)))]
        scaled = np.empty_like(values)
        for members, served in groups:
            scaled[served] = regions.rescale(values, members)[served]
        return scaled.clip(0, 1)
