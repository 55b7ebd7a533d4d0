"""Cues that rework the scores of another cue."""

from dataclasses import dataclass
from functools import cached_property

from saltree._types import Floats
from saltree.cues.base import Cue, CueLike, as_cue, scalar
from saltree.graph import Regions
from saltree.graph.painting import min_max


@dataclass(frozen=True)
class Transform(Cue):
    """The base of cues that rework another, which can be any cue or node attribute."""

    cue: CueLike

    @cached_property
    def source(self) -> Cue:
        return as_cue(self.cue)

    @property
    def name(self) -> str:
        return f"{super().name}({self.source.name})"


class Normalized(Transform):
    """A cue scaled to 0-1 over all nodes together. The root does not count, and is clipped."""

    @property
    def factors(self) -> list[Cue]:
        return self.source.factors

    def compute(self, regions: Regions) -> Floats:
        counted = (regions.parent >= 0) | regions.is_leaf
        return min_max(scalar(self.source, regions), counted).clip(0, 1)
