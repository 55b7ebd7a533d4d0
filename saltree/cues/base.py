"""Cues: visitors that give each node of a hierarchy a number or a vector."""

from __future__ import annotations

import operator
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from numbers import Real
from typing import Any, TypeAlias, Union

import numpy as np

from saltree._internal.options import check_choice
from saltree._internal.parts import NO_OPTION, function_name, set_field, walk
from saltree._internal.types import Floats
from saltree.cues.needs import with_needs
from saltree.errors import CueError
from saltree.graph import Region, Regions
from saltree.graph.region import all_regions
from saltree.graph.table import as_scores
from saltree.graph.values import NodeValues, check_list_order, plain_values

#: What `saltree.score` takes: a cue, or anything else that gives each node a value.
CueLike: TypeAlias = Union["Cue", NodeValues]

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": operator.pow,
}


def _arithmetic(symbol: str) -> tuple[Callable[[Cue, CueLike], Cue], ...]:
    return (
        lambda cue, other: Arithmetic(as_cue(cue), symbol, as_cue(other)),
        lambda cue, other: Arithmetic(as_cue(other), symbol, as_cue(cue)),
    )


@cache
def _snake_case(name: str) -> str:
    return re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower()


class Cue(ABC):
    """The base of all cues. Subclass it for a cue with parameters, and write `compute`.

    Cues combine with ``+ - * / **``, among themselves and with numbers, functions of a region
    and names of node attributes. Calling a cue on `Regions` gives its checked, read-only scores,
    which are computed once for each read of the graph. If your cue is a frozen dataclass, its
    fields are options of the model that holds it.

    Examples
    --------
    >>> import dataclasses, saltree
    >>> @dataclasses.dataclass(frozen=True)
    ... class Channel(saltree.Cue):
    ...     index: int
    ...
    ...     def compute(self, regions):
    ...         return regions["lab"][:, self.index]
    >>> saltree.score(saltree.bpt(saltree.demo_photo(), 10), Channel(0) / 100, "light").shape
    (19,)
    """

    __array_ufunc__ = None  # makes numpy numbers defer to the operators below

    __add__, __radd__ = _arithmetic("+")
    __sub__, __rsub__ = _arithmetic("-")
    __mul__, __rmul__ = _arithmetic("*")
    __truediv__, __rtruediv__ = _arithmetic("/")
    __pow__, __rpow__ = _arithmetic("**")

    def __neg__(self) -> Cue:
        return Arithmetic(Constant(0.0), "-", self)

    @abstractmethod
    def compute(self, regions: Regions) -> Any:
        """Score all regions.

        Parameters
        ----------
        regions : Regions
            The read of the graph.

        Returns
        -------
        array or dict
            A finite number or vector for each row of `regions`, or a dict of them by node.
        """

    @property
    def name(self) -> str:
        """The default name of the node attribute."""
        return _snake_case(type(self).__name__)

    @property
    def factors(self) -> list[Cue]:
        """The cues that this one combines."""
        return [self]

    @property
    def needs(self) -> Mapping[str, str | None]:
        """The attributes of a network that it reads from the nodes, each with the network's name.

        `compute` then finds them there. A model leaves them on the graph, and else they are
        computed for this call. With None, any network will do.
        """
        return {}

    def columns(self, regions: Regions) -> list[str]:
        """Name the entries of the cue's vectors.

        Parameters
        ----------
        regions : Regions
            The read of the graph.

        Returns
        -------
        list of str
            A name for each entry, or one name if the cue gives numbers.
        """
        return regions.column_names(self.name, self(regions))

    def __call__(self, regions: Regions) -> Floats:
        if not isinstance(regions, Regions):
            raise CueError(f"a cue is called on Regions; use saltree.score(h, {self.name})")

        def entry() -> tuple[Cue, Floats]:  # it holds the cue too, so that its id cannot be reused
            scores = self.compute(with_needs(regions, self.needs))
            return self, checked_scores(self.name, scores, regions)

        return regions.cached((Cue, id(self)), entry)[1]


@dataclass(frozen=True)
class ArrayCue(Cue):
    """A function of all regions at once."""

    function: Callable[[Any], Any] = field(metadata=NO_OPTION)

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise CueError(f"function must be callable; got {self.function!r:.60}")

    def __repr__(self) -> str:
        return self.name

    @property
    def name(self) -> str:
        return function_name(self.function)

    def compute(self, regions: Regions) -> Any:
        return self.function(regions)


class RegionCue(ArrayCue):
    """A function of one region."""

    def compute(self, regions: Regions) -> Any:
        return [self.function(region) for region in all_regions(regions)]


@dataclass(frozen=True)
class Attribute(Cue):
    """A node attribute as it stands in the graph."""

    key: str = field(metadata=NO_OPTION)

    def __post_init__(self) -> None:
        if not isinstance(self.key, str):
            raise CueError(f"key must be the name of a node attribute; got {self.key!r:.60}")

    @property
    def name(self) -> str:
        return self.key

    def compute(self, regions: Regions) -> Floats:
        return regions[self.key]


@dataclass(frozen=True, eq=False)
class Given(Cue):
    """The scores of one graph, by node or in ascending order of id."""

    scores: Any = field(repr=False, metadata=NO_OPTION)

    def compute(self, regions: Regions) -> Any:
        check_list_order(self.scores, regions.graph, regions.nodes)
        return self.scores


@dataclass(frozen=True)
class Constant(Cue):
    value: float = field(metadata=NO_OPTION)

    def __post_init__(self) -> None:
        if not isinstance(self.value, Real) or not np.isfinite(self.value):
            raise CueError(f"the value of a constant is a finite number; got {self.value!r:.60}")

    def __repr__(self) -> str:
        return self.name

    @property
    def name(self) -> str:
        return f"{self.value:g}"

    @property
    def factors(self) -> list[Cue]:
        return []

    def compute(self, regions: Regions) -> Floats:
        return np.full(len(regions), self.value)


@dataclass(frozen=True)
class Arithmetic(Cue):
    left: Cue = field(metadata=NO_OPTION)
    symbol: str = field(metadata=NO_OPTION)
    right: Cue = field(metadata=NO_OPTION)

    def __post_init__(self) -> None:
        check_choice("symbol", self.symbol, _OPERATORS)
        for name, side in (("left", self.left), ("right", self.right)):
            if not callable(side):
                raise CueError(f"the {name} side of {self.symbol} must be a cue; got {side!r:.60}")
            set_field(self, name, as_cue(side))

    def __repr__(self) -> str:
        return f"({self.left!r} {self.symbol} {self.right!r})"

    @property
    def name(self) -> str:
        left, right = (
            f"({side.name})" if isinstance(side, Arithmetic) else side.name
            for side in (self.left, self.right)
        )
        return f"{left} {self.symbol} {right}"

    @property
    def factors(self) -> list[Cue]:
        return self.left.factors + self.right.factors

    def compute(self, regions: Regions) -> Any:
        left, right = self.left(regions), self.right(regions)
        if left.ndim == right.ndim and left.shape != right.shape:
            raise CueError(f"cue {self.name} combines vectors of different lengths")
        with np.errstate(all="ignore"):  # the check of the result names the node
            return _OPERATORS[self.symbol](left.T, right.T).T


def as_cue(value: CueLike) -> Cue:
    """Accept a cue, a function of one region, an attribute's name, a number, or the scores."""
    if isinstance(value, Cue):
        return value
    if isinstance(value, str):
        return Attribute(value)
    if isinstance(value, Real):
        return Constant(float(value))
    value = plain_values(value)
    if isinstance(value, Mapping | np.ndarray | list):
        return Given(value)
    if isinstance(value, type):
        raise CueError(f"{value.__name__} is a class; pass {value.__name__}()")
    if callable(value):
        return RegionCue(value)
    raise CueError(
        f"expected a cue, a function, an attribute name, a number or scores; got {value!r:.60}"
    )


def needs_of(cue: Cue | None) -> dict[str, str | None]:
    """Collect `Cue.needs` of a cue and of its parts. For each attribute, the first wins."""
    needs: dict[str, str | None] = {}
    for part in walk(cue):
        if isinstance(part, Cue):
            needs = {**part.needs, **needs}
    return needs


def scalar(value: CueLike, regions: Regions) -> Floats:
    """Return the scores of a cue that must give one number for each node."""
    cue = as_cue(value)
    scores = cue(regions)
    if scores.size > len(scores):
        raise CueError(f"cue {cue.name} gives vectors, and this step needs one number a node")
    return scores.reshape(-1)


def cue(function: Callable[[Region], Any]) -> Cue:
    """Make a cue of a function that scores one region.

    Parameters
    ----------
    function : callable
        From a `Region` to a finite number, or to a vector that is equally long for all regions.

    Returns
    -------
    Cue
        It has the function's name.

    Raises
    ------
    CueError
        If `function` cannot be called.

    Examples
    --------
    >>> import saltree
    >>> @saltree.cue
    ... def warmth(region):
    ...     return max(region.lab[1], 0)
    >>> (saltree.cues.SOH() * warmth).name
    'soh * warmth'
    """
    return RegionCue(function)


def array_cue(function: Callable[[Regions], Any]) -> Cue:
    """Make a cue of a function that scores all regions at once.

    Parameters
    ----------
    function : callable
        From `Regions` to an array or tensor with a number or vector for each row, or to a dict or
        pandas Series by node.

    Returns
    -------
    Cue
        It has the function's name.

    Raises
    ------
    CueError
        If `function` cannot be called.

    Examples
    --------
    >>> import saltree
    >>> @saltree.array_cue
    ... def n_leaves(regions):
    ...     return regions.over_descendants(regions.is_leaf)
    >>> float(saltree.score(saltree.bpt(saltree.demo_photo(), 10), n_leaves)[-1])
    10.0
    """
    return ArrayCue(function)


def checked_scores(name: str, result: Any, regions: Regions) -> Floats:
    """Return a cue's result as a read-only number or vector for each row."""
    result = plain_values(result)
    if isinstance(result, Mapping):
        nodes = regions.nodes.tolist()
        for node in result:
            if node not in regions.graph:
                raise CueError(f"cue {name} has a score for node {node!r}, which the graph lacks")
        for node in nodes:
            if node not in result:
                raise CueError(
                    f"cue {name} has no score for node {node}, and it needs one; "
                    "saltree.lift gives inner nodes the values of their leaves"
                )
        result = [plain_values(result[node]) for node in nodes]
    try:
        scores = np.asarray(result)
    except ValueError:
        raise CueError(f"cue {name} gave vectors of different lengths") from None
    if scores.ndim not in (1, 2) or len(scores) != len(regions) or not scores.size:
        raise CueError(
            f"cue {name} gave shape {scores.shape}; expected a number or a vector "
            f"for each of {len(regions)} nodes"
        )
    if scores.dtype.kind not in "biuf":
        row, value = next(
            ((row, v) for row, v in enumerate(result) if not isinstance(v, Real)), (0, result[0])
        )
        raise CueError(f"cue {name} gave {value!r:.60} for {regions.describe(row)}")
    if not np.isfinite(scores).all():
        row = int(np.argwhere(~np.isfinite(scores))[0, 0])
        raise CueError(f"cue {name} gave {scores[row]} for {regions.describe(row)}")
    scores = as_scores(scores).view()
    scores.flags.writeable = False
    return scores
