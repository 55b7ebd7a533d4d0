"""Cues that rework the scores of other cues."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from saltree._internal.options import check_count, check_flag
from saltree._internal.parts import NO_OPTION, plain_option, set_field
from saltree._internal.types import Floats
from saltree.cues.base import Cue, CueLike, Given, as_cue
from saltree.errors import CueError, OptionError
from saltree.graph import Regions

MAX_PRODUCTS = 2000


def hashable_cue(name: str, value: Any) -> CueLike:
    """Check what a field takes for a cue. Only scores are wrapped, since they cannot be hashed."""
    try:
        cue = as_cue(value)
    except CueError as error:
        raise CueError(f"{name}=: {error}") from None
    return cue if isinstance(cue, Given) else value


def check_cue_field(part: Cue, name: str) -> None:
    set_field(part, name, hashable_cue(name, getattr(part, name)))


def check_list_field(
    part: Cue, name: str, check: Callable[[str, Any], None], label: Callable[[Any], str] = str
) -> None:
    """Make a tuple of a list whose items each name some columns, by their `label`."""
    items = plain_option(getattr(part, name))
    if not isinstance(items, tuple) or not items:
        raise OptionError(f"{name} must be a list of one or more values; got {items!r:.60}")
    for item in items:
        check(f"each of {name}", item)
    set_field(part, name, tuple({label(item): item for item in items}.values()))  # each once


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


@dataclass(frozen=True)
class Columns(Cue):
    """The scores of several cues side by side, as one vector.

    Parameters
    ----------
    cues : sequence of cues, functions or attribute names
        Each gives one column, or one for each entry of its vectors.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 10)
    >>> saltree.score(h, saltree.cues.Columns(["lab", saltree.cues.CenterPrior()])).shape
    (19, 4)
    """

    cues: Sequence[CueLike] = field(metadata=NO_OPTION)

    def __post_init__(self) -> None:
        if isinstance(self.cues, str) or not isinstance(self.cues, Sequence) or not self.cues:
            raise CueError(f"cues must be a list of one or more cues; got {self.cues!r:.60}")
        checked = (hashable_cue(f"cues[{k}]", cue) for k, cue in enumerate(self.cues))
        set_field(self, "cues", tuple(checked))

    @cached_property
    def _parts(self) -> list[Cue]:
        return list(map(as_cue, self.cues))

    @property
    def factors(self) -> list[Cue]:
        found = []
        for part in self._parts:
            found += part.factors if isinstance(part, Transform) or not part.factors else [part]
        return found

    def columns(self, regions: Regions) -> list[str]:
        return [name for cue in self._parts for name in cue.columns(regions)]

    def compute(self, regions: Regions) -> Floats:
        parts = [cue(regions).reshape(len(regions), -1) for cue in self._parts]
        # Any float32 part makes the result float32, so that long vectors do not double in size.
        return np.hstack(parts, dtype=min((part.dtype for part in parts), key=lambda d: d.itemsize))


@dataclass(frozen=True)
class Products(Transform):
    """The products of different columns of a cue: by default, 15 of 4 columns.

    The columns themselves come first, then their pairs, their triples and so on.

    Parameters
    ----------
    cue : cue, function or attribute name
        What gives the values.
    order : int
        The most columns in one product.

    References
    ----------
    D. Kong, L. Duan, P. Wu and W. Yang, "Salient region detection via feature combination and
    discriminative classifier", 2015.

    Examples
    --------
    >>> import saltree
    >>> regions = saltree.Regions(saltree.bpt(saltree.demo_photo(), 10))
    >>> saltree.cues.Products("centroid").columns(regions)
    ['centroid[0]', 'centroid[1]', 'centroid[0] * centroid[1]']
    """

    order: int = 4

    def __post_init__(self) -> None:
        super().__post_init__()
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
