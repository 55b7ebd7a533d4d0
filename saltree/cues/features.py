"""Several cues as the columns of one vector, for classifiers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from saltree._internal.options import check_count
from saltree._internal.types import Floats
from saltree.cues.base import Cue, CueLike, as_cue
from saltree.cues.transforms import Transform
from saltree.errors import CueError
from saltree.graph import Regions

MAX_PRODUCTS = 2000


@dataclass(frozen=True)
class Columns(Cue):
    """The scores of several cues side by side."""

    cues: Sequence[CueLike]

    def __post_init__(self) -> None:
        if isinstance(self.cues, str) or not isinstance(self.cues, Sequence) or not self.cues:
            raise CueError(f"expected a list of one or more cues; got {self.cues!r:.60}")

    @cached_property
    def _parts(self) -> list[Cue]:
        return list(map(as_cue, self.cues))

    @property
    def factors(self) -> list[Cue]:
        return [
            each
            for part in self._parts
            for each in (
                part.factors if isinstance(part, Transform) or not part.factors else [part]
            )
        ]

    def columns(self, regions: Regions) -> list[str]:
        return [name for cue in self._parts for name in cue.columns(regions)]

    def compute(self, regions: Regions) -> Floats:
        parts = [cue(regions).reshape(len(regions), -1) for cue in self._parts]
        # One float32 part sets the precision, so that a long vector is not doubled in size.
        return np.hstack(parts, dtype=min((part.dtype for part in parts), key=lambda d: d.itemsize))


@dataclass(frozen=True)
class Products(Transform):
    """The products of up to `order` different columns of a cue: 15 of 4 columns, by default."""

    order: int = 4

    def __post_init__(self) -> None:
        check_count("order", self.order)

    def _groups(self, n_columns: int) -> list[tuple[int, ...]]:
        sizes = range(1, min(self.order, n_columns) + 1)
        if sum(math.comb(n_columns, size) for size in sizes[1:]) > MAX_PRODUCTS:
            raise CueError(
                f"{n_columns} columns have over {MAX_PRODUCTS:,} products of up to {self.order}; "
                "lower the order of the products"
            )
        return [group for size in sizes for group in combinations(range(n_columns), size)]

    def columns(self, regions: Regions) -> list[str]:
        names = self.source.columns(regions)
        return [" * ".join(names[k] for k in group) for group in self._groups(len(names))]

    def compute(self, regions: Regions) -> Floats:
        values = self.source(regions).reshape(len(regions), -1)
        groups = self._groups(values.shape[1])
        return np.column_stack([values[:, group].prod(axis=1) for group in groups])
