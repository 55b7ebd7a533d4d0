"""Fusions: the part of a model that joins the scores of all scales."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar

import numpy as np

from saltree._internal.options import check_choice, check_flag, check_number
from saltree._internal.types import Floats, Ints
from saltree.errors import OptionError
from saltree.graph import Regions
from saltree.graph.schema import EDGE_KINDS, INCLUSION, PYRAMID, STACK, TREE
from saltree.inference.energy import Energy, read_energy
from saltree.inference.infer import solve
from saltree.inference.solvers.factors import exact_factors

#: For a row: the rows whose scores make up its fused value, and their weights.
Weights = Callable[[int], tuple[Ints, Floats]]

#: Every kind of fusion by its name, those that users have defined included.
FUSIONS: dict[str, type[Fusion]] = {}


@dataclass(frozen=True, kw_only=True)
class Fusion(ABC):
    """The base of fusions, which give each node a weighted sum of all nodes' scores.

    For a fusion of your own, subclass this as a frozen dataclass whose fields are plain values,
    and write `fuse` and `weights`. `saltree.explain` then works with it.

    Parameters
    ----------
    stretch : bool
        Scale the result so that its map spans 0-1.

    Examples
    --------
    >>> import saltree
    >>> saltree.models.hp.replace(fusion="lbp", inclusion=2).fusion
    LoopyPropagation(stretch=True, inclusion=2, adjacency=None)
    """

    #: What ``fusion=`` and ``h.graph["fusion"]`` call it. By default, the name of the class.
    name: ClassVar[str]

    stretch: bool = True

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name", cls.__name__)
        known = FUSIONS.get(cls.name)
        if known is not None and known.__module__.startswith("saltree."):
            raise OptionError(f"saltree has a fusion named {cls.name!r}; choose another name")
        FUSIONS[cls.name] = cls

    def __post_init__(self) -> None:
        check_flag("stretch", self.stretch)

    @abstractmethod
    def fuse(self, regions: Regions, scores: Floats) -> Floats:
        """Join the scores.

        Parameters
        ----------
        regions : Regions
            The read of the graph.
        scores : ndarray
            A number for each row.

        Returns
        -------
        ndarray
            The fused value of each row, before any stretching.
        """

    @abstractmethod
    def weights(self, regions: Regions, scores: Floats) -> Weights:
        """Say how `fuse` comes to its values.

        Parameters
        ----------
        regions : Regions
            The read of the graph.
        scores : ndarray
            A number for each row.

        Returns
        -------
        callable
            For a row, it returns rows and weights, such that the row's fused value is
            ``weights @ scores[rows]``.
        """


@dataclass(frozen=True, kw_only=True)
class OwnScore(Fusion):
    """The fusion "none": each node keeps its own score.

    Parameters
    ----------
    stretch : bool
        Scale the result so that its map spans 0-1.

    Examples
    --------
    >>> import saltree
    >>> saltree.models.soh.replace(fusion="none").fusion
    OwnScore(stretch=True)
    """

    name = "none"

    def fuse(self, regions: Regions, scores: Floats) -> Floats:
        return scores

    def weights(self, regions: Regions, scores: Floats) -> Weights:
        return lambda row: (np.array([row]), np.ones(1))


@dataclass(frozen=True, kw_only=True)
class Mean(Fusion):
    """The fusion "mean": the mean score of a node and its ancestors.

    The root that is added above a stack does not count. The levels of a pyramid do not nest, so
    there each node keeps its score, and the map is the mean of the levels.

    Parameters
    ----------
    stretch : bool
        Scale the result so that its map spans 0-1.

    References
    ----------
    V. Vilaplana, "Saliency maps on image hierarchies", 2015, equations 6 and 14.

    Examples
    --------
    >>> import saltree
    >>> saltree.models.soh.fusion
    Mean(stretch=True)
    """

    name = "mean"

    def fuse(self, regions: Regions, scores: Floats) -> Floats:
        return scores if regions.structure == PYRAMID else regions.over_ancestors(scores, "mean")

    def weights(self, regions: Regions, scores: Floats) -> Weights:
        path = _counted_path(regions)

        def of_row(row: int) -> tuple[Ints, Floats]:
            rows = path(row)
            return rows, np.full(len(rows), 1 / len(rows))

        return of_row


@dataclass(frozen=True, kw_only=True)
class Max(Fusion):
    """The fusion "max": the highest score of a node and its ancestors, in a tree or a stack.

    Parameters
    ----------
    stretch : bool
        Scale the result so that its map spans 0-1.

    References
    ----------
    V. Vilaplana, "Saliency maps on image hierarchies", 2015, equation 7.

    Examples
    --------
    >>> import saltree
    >>> saltree.models.hp.replace(fusion="max").fusion
    Max(stretch=True)
    """

    name = "max"

    def fuse(self, regions: Regions, scores: Floats) -> Floats:
        regions.require("fusion by the maximum", TREE, STACK)
        return regions.over_ancestors(scores, "max")

    def weights(self, regions: Regions, scores: Floats) -> Weights:
        path = _counted_path(regions)

        def of_row(row: int) -> tuple[Ints, Floats]:
            rows = path(row)
            return rows[[scores[rows].argmax()]], np.ones(1)

        return of_row


def _counted_path(regions: Regions) -> Callable[[int], Ints]:
    """Return a function that lists a row and those of its ancestors that hold all its pixels."""
    parents = regions.parent.tolist()
    stop = -1 if regions.structure == TREE else len(parents) - 1

    def path(row: int) -> Ints:
        rows = [row]
        while regions.structure != PYRAMID and parents[rows[-1]] not in (-1, stop):
            rows.append(parents[rows[-1]])
        return np.array(rows)

    return path


@dataclass(frozen=True, kw_only=True)
class TreePropagation(Fusion):
    """The fusion "bp": `saltree.infer` on the inclusion edges, with the scores as evidence.

    Parameters
    ----------
    stretch : bool
        Scale the result so that its map spans 0-1.
    inclusion : float, optional
        The strength of the edges. The default is that of `saltree.infer`.

    References
    ----------
    V. Vilaplana, "Saliency maps on image hierarchies", 2015, equations 8 to 11.

    Examples
    --------
    >>> import saltree
    >>> saltree.models.get_model("boosted").fusion
    TreePropagation(stretch=False, inclusion=0.3)
    """

    name = "bp"

    inclusion: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("inclusion", self.inclusion, zero=True, optional=True)

    def _energy(self, regions: Regions, scores: Floats) -> Energy:
        return read_energy(regions, scores, edges=INCLUSION, inclusion=self.inclusion)

    def fuse(self, regions: Regions, scores: Floats) -> Floats:
        return solve(self._energy(regions, scores)).mean

    def weights(self, regions: Regions, scores: Floats) -> Weights:
        return weights_of(self._energy(regions, scores))


def weights_of(energy: Energy) -> Weights:
    """Return the weights with which inference averages the evidence."""
    inverse, rows = exact_factors(energy).solve, np.arange(len(energy.nodes))
    return lambda row: (rows, inverse((rows == row).astype(np.float64)) * energy.confidence)


@dataclass(frozen=True, kw_only=True)
class LoopyPropagation(TreePropagation):
    """The fusion "lbp": `saltree.infer` on the inclusion and the adjacency edges.

    Parameters
    ----------
    stretch : bool
        Scale the result so that its map spans 0-1.
    inclusion, adjacency : float, optional
        The strength of each kind of edge. The defaults are those of `saltree.infer`. As an option
        of a model the second is ``adjacency_strength``, since builders have an ``adjacency``.

    References
    ----------
    V. Vilaplana, "Saliency maps on image hierarchies", 2015, equations 8 to 12.

    Examples
    --------
    >>> import saltree
    >>> saltree.models.soh.replace(fusion="lbp", adjacency_strength=2).fusion
    LoopyPropagation(stretch=True, inclusion=None, adjacency=2)
    """

    name = "lbp"

    adjacency: float | None = field(default=None, metadata={"option": "adjacency_strength"})

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("the strength of adjacency", self.adjacency, zero=True, optional=True)

    def _energy(self, regions: Regions, scores: Floats) -> Energy:
        return read_energy(
            regions, scores, edges=EDGE_KINDS, inclusion=self.inclusion, adjacency=self.adjacency
        )


def settings_of(fusion: Fusion) -> dict[str, Any]:
    return {each.name: getattr(fusion, each.name) for each in fields(fusion)}


def as_fusion(fusion: Fusion | str, like: Fusion | None = None) -> Fusion:
    """Accept a fusion, or its name. A named one takes the settings that it shares with `like`."""
    if isinstance(fusion, Fusion):
        return fusion
    check_choice("fusion", fusion, FUSIONS)
    kind, kept = FUSIONS[fusion], {} if like is None else settings_of(like)
    return kind(**{each.name: kept[each.name] for each in fields(kind) if each.name in kept})
