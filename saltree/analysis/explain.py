"""Why a node or a pixel has its saliency."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from saltree._internal.tables import to_text
from saltree._internal.types import Floats
from saltree.cues.base import scalar
from saltree.cues.scoring import factor_names
from saltree.errors import HierarchyError, OptionError
from saltree.graph import Hierarchy, Regions
from saltree.graph.guided import enlarge_along_edges
from saltree.graph.painting import read_guide
from saltree.graph.schema import PYRAMID, SALIENCY
from saltree.image import ImageLike
from saltree.models.derivation import Derivation
from saltree.models.scoring import read_saliency

_SLIGHT = 5e-4


@dataclass(frozen=True)
class Term:
    """One region's part in a saliency.

    Parameters
    ----------
    node : int
        The region.
    score : float
        What the model's cue gave it.
    weight : float
        How much that score counts, with any scaling of the map.
    factors : dict
        The value of each cue that the score was made from.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.models.soh(saltree.bpt(saltree.demo_photo()))
    >>> term = saltree.explain(h, 0).terms[0]
    >>> term.node, term.contribution == term.weight * term.score
    (0, True)
    """

    node: int
    score: float
    weight: float
    factors: dict[str, Any]

    @property
    def contribution(self) -> float:
        """The weight times the score."""
        return self.weight * self.score


@dataclass(frozen=True)
class Explanation:
    """A saliency as a sum: ``value = sum(term.contribution) + elsewhere + offset``.

    Parameters
    ----------
    value : float
        The saliency of the node or pixel.
    scores : str
        The node attribute that the model fused.
    terms : list of Term
        The regions on the path to the root. For a pixel of a pyramid, its region in each layer.
    elsewhere : float
        The contributions of all other regions, which only inference has.
    offset : float
        The shift that takes the darkest pixel of the map to 0, and any correction by strokes.

    Examples
    --------
    >>> import saltree
    >>> why = saltree.explain(saltree.models.soh(saltree.bpt(saltree.demo_photo())), 0)
    >>> abs(sum(term.contribution for term in why.terms) + why.offset - why.value) < 1e-9
    True
    """

    value: float
    scores: str
    terms: list[Term]
    elsewhere: float
    offset: float

    def __str__(self) -> str:
        factors = [name for name, value in self.terms[0].factors.items() if isinstance(value, Real)]
        rows = [["node", *factors, self.scores, "weight", "contribution"]]
        slight = []
        for place, term in enumerate(self.terms):
            if place and abs(term.contribution) < _SLIGHT:
                slight.append(term)
                continue
            numbers: list[Any] = [
                *map(term.factors.get, factors),
                term.score,
                term.weight,
                term.contribution,
            ]
            rows.append(
                [str(term.node), *(f"{x:.4g}" if isinstance(x, Real) else "..." for x in numbers)]
            )
        sums = {f"{len(slight)} more": sum(each.contribution for each in slight)} if slight else {}
        sums |= {name: getattr(self, name) for name in ("elsewhere", "offset", "value")}
        rows += [[name, *[""] * (len(factors) + 2), f"{value:.4g}"] for name, value in sums.items()]
        return to_text(rows).rstrip()


def explain(
    h: Hierarchy,
    node: int | None = None,
    *,
    pixel: tuple[int, int] | None = None,
    guide: ImageLike | None = None,
) -> Explanation:
    """Split the saliency of a node or a pixel into the contributions of regions.

    Parameters
    ----------
    h : Hierarchy
        A graph that a model has scored, as from ``saliency(..., return_graph=True)``.
    node : int, optional
        The node to explain.
    pixel : (row, column), optional
        Or else a pixel of the input.
    guide : image, optional
        The picture that guided the map. It matters only along the edges of regions, in a picture
        larger than the working size.

    Returns
    -------
    Explanation
        Printing it gives a table.

    Raises
    ------
    HierarchyError
        If the graph has not been scored, or was changed since.

    Examples
    --------
    >>> import saltree
    >>> saliency, h = saltree.saliency(saltree.demo_photo(), "soh", return_graph=True)
    >>> why = saltree.explain(h, pixel=(140, 290))
    >>> list(why.terms[0].factors), bool(abs(why.value - saliency[140, 290]) < 1e-6)
    (['boundary_prior', 'center_prior', 'global_contrast'], True)
    """
    if (node is None) == (pixel is None):
        raise OptionError("explain takes either a node or pixel=(row, column)")
    regions = Regions(h)
    explainer = Explainer(regions)
    if node is not None:
        return explainer.explain([regions.row(node)], explainer.path(regions.row(node)))
    rows = _rows_at(h, regions, pixel, guide)
    return explainer.explain(
        rows, rows if regions.structure == PYRAMID else explainer.path(rows[0])
    )


def _rows_at(h: Hierarchy, regions: Regions, pixel: Any, guide: ImageLike | None) -> list[int]:
    """Return the region that the map shows at a pixel, in each layer."""
    if np.shape(pixel) != (2,):
        raise OptionError(f"a pixel is (row, column); got {pixel!r}")
    h.region_at(*pixel)
    grid, layers = regions.picture.grid, regions.labels.layers
    row, column = grid.cell_of(*pixel)
    if guide is not None and grid.is_reduced:
        # Each cell is named by its place among its neighbors, which floats hold exactly.
        places = np.add.outer(np.arange(layers.shape[1]) % 3 * 3.0, np.arange(layers.shape[2]) % 3)
        place = enlarge_along_edges(places, regions.picture, read_guide(guide, grid))[tuple(pixel)]
        down, across = divmod(int(place), 3)
        row, column = row + (down - row + 1) % 3 - 1, column + (across - column + 1) % 3 - 1
    return [regions.row(int(node)) for node in layers[:, row, column]]


class Explainer:
    """Retraces a graph's derivation, with the weights that its fusion gives."""

    def __init__(self, regions: Regions) -> None:
        read_saliency(regions)
        self.regions = regions
        derivation = Derivation.read(regions.graph)
        self.name, self.scores = derivation.scores, scalar(derivation.scores, regions)
        self._weights = derivation.fusion.weights(regions, self.scores)
        # saliency = gain * fused + offset
        self.gain, self.offset = np.ones(len(regions)), np.zeros(len(regions))
        for step in derivation.steps:
            gain = step.gain(regions)
            self.gain, self.offset = self.gain * gain, self.offset * gain + step.offset(regions)

    def path(self, row: int) -> list[int]:
        rows = [row]
        while self._parents[rows[-1]] >= 0:
            rows.append(self._parents[rows[-1]])
        return rows

    @cached_property
    def _parents(self) -> list[int]:
        parents: list[int] = self.regions.parent.tolist()
        return parents

    def split(self, rows: list[int], shown: list[int]) -> tuple[Floats, float, float]:
        """Split the mean saliency of `rows`: the weights of `shown`, the rest, the offset."""
        weights = np.zeros(len(self.scores))
        for row in rows:
            sources, own = self._weights(row)
            weights[sources] += self.gain[row] * own / len(rows)
        kept, weights[shown] = weights[shown], 0
        elsewhere, offset = float((weights * self.scores).sum()), float(self.offset[rows].mean())
        total = kept @ self.scores[shown] + elsewhere + offset
        if not np.isclose(total, self.regions[SALIENCY][rows].mean(), rtol=1e-6, atol=1e-6):
            raise HierarchyError(
                "the graph was changed after it was scored, or the weights of its fusion "
                "do not give its values; run the model again"
            )
        return kept, elsewhere, offset

    def explain(self, rows: list[int], shown: list[int]) -> Explanation:
        weights, elsewhere, offset = self.split(rows, shown)
        terms = [
            Term(int(self.regions.nodes[row]), float(self.scores[row]), weight, self.factors(row))
            for row, weight in zip(shown, weights.tolist(), strict=True)
        ]
        return Explanation(
            float(self.regions[SALIENCY][rows].mean()), self.name, terms, elsewhere, offset
        )

    def factors(self, row: int) -> dict[str, Any]:
        data, names = self.regions.data[row], factor_names(self.regions.graph, self.name)
        return {name.removeprefix(f"{self.name}."): data[name] for name in names if name in data}
