"""Why a node or a pixel has its saliency."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from saltree._internal.tables import to_text
from saltree._internal.types import Floats, Ints
from saltree.cues.base import scalar
from saltree.cues.score import factor_names
from saltree.errors import HierarchyError, OptionError
from saltree.graph import Hierarchy, Regions
from saltree.graph.operations.paint import enlarge_along_edges
from saltree.graph.schema import PYRAMID, SALIENCY
from saltree.image import ImageLike
from saltree.models.fusion.derivation import Derivation
from saltree.models.fusion.fuse import read_saliency

#: Tables fold the contributions that are smaller than this.
SLIGHT = 5e-4
_MOST_OTHERS = 10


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
        The regions on the path to the root. For a pixel of a pyramid, its region in each level.
    elsewhere : float
        The contributions of all other regions, which only inference has.
    offset : float
        The shift that takes the darkest pixel of the map to 0, and any correction by strokes.
    others : list of Term
        The ten largest parts of `elsewhere`, the largest first.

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
    others: list[Term] = field(default_factory=list, repr=False)

    def __str__(self) -> str:
        factors = [name for name, value in self.terms[0].factors.items() if isinstance(value, Real)]
        rows = [["node", *factors, self.scores, "weight", "contribution"]]
        slight = []
        for place, term in enumerate(self.terms):
            if place and abs(term.contribution) < SLIGHT:
                slight.append(term)
                continue
            numbers = *map(term.factors.get, factors), term.score, term.weight, term.contribution
            cells = (f"{x:.4g}" if isinstance(x, Real) else "..." for x in numbers)
            rows.append([str(term.node), *cells])
        sums = {f"{len(slight)} more": sum(each.contribution for each in slight)} if slight else {}
        sums |= {name: getattr(self, name) for name in ("elsewhere", "offset", "value")}
        rows += [[name, *[""] * (len(factors) + 2), f"{value:.4g}"] for name, value in sums.items()]
        return to_text(rows).rstrip()


def explain(
    h: Hierarchy | Regions,
    node: int | None = None,
    *,
    pixel: tuple[int, int] | None = None,
    guide: ImageLike | None = None,
) -> Explanation:
    """Split the saliency of a node or a pixel into the contributions of regions.

    Parameters
    ----------
    h : Hierarchy or Regions
        A graph that a model has scored, as from ``saliency(..., return_graph=True)``, or its read.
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
    OptionError
        If both or neither of `node` and `pixel` are given, or `pixel` is no pair.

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
    regions = Regions.of(h)
    explainer = Explainer(regions)
    if node is not None:
        return explainer.explain(explainer.of_node(regions.row(node)))
    return explainer.explain(explainer.of_pixel(_rows_at(regions, pixel, guide)))


def _rows_at(regions: Regions, pixel: Any, guide: ImageLike | None) -> list[int]:
    """Return the region that the map shows at a pixel, in each label image."""
    if np.shape(pixel) != (2,):
        raise OptionError(f"a pixel is (row, column); got {pixel!r}")
    regions.graph.region_at(*pixel)  # refuses a pixel that no region holds
    grid, labels = regions.picture.grid, regions.labels.layers
    row, column = grid.cell_of(*pixel)
    if guide is not None and grid.is_reduced:
        # The pixel shows its own working pixel or one of the eight around that. Numbering working
        # pixels in tiles of 3 x 3, and enlarging those numbers like the map, tells which.
        places = np.add.outer(np.arange(labels.shape[1]) % 3 * 3.0, np.arange(labels.shape[2]) % 3)
        picture = regions.picture
        place = enlarge_along_edges(places, picture, picture.read_guide(guide))[tuple(pixel)]
        down, across = divmod(int(place), 3)
        row, column = row + (down - row + 1) % 3 - 1, column + (across - column + 1) % 3 - 1
    return [regions.row(int(node)) for node in labels[:, row, column]]


class Terms(NamedTuple):
    """Several terms as arrays."""

    rows: Ints
    weights: Floats
    contributions: Floats


class Sum(NamedTuple):
    """An `Explanation` as arrays, since the inspector needs one for every node."""

    value: float
    terms: Terms
    others: Terms
    elsewhere: float
    offset: float


class Explainer:
    """Splits values into terms, by the fusion and the later steps that the graph records."""

    def __init__(self, regions: Regions) -> None:
        read_saliency(regions)
        self.regions, self._parents = regions, regions.parent.tolist()
        derivation = Derivation.read(regions.graph)
        self.name, self.scores = derivation.scores, scalar(derivation.scores, regions)
        self._weights = derivation.fusion.weights(regions, self.scores)
        # saliency = gain * fused + offset
        self.gain, self.offset = np.ones(len(regions)), np.zeros(len(regions))
        for step in derivation.steps:
            gain = step.gain(regions)
            self.gain, self.offset = self.gain * gain, self.offset * gain + step.offset(regions)

    def of_node(self, row: int) -> Sum:
        path = [row]
        while self._parents[path[-1]] >= 0:
            path.append(self._parents[path[-1]])
        return self._split([row], np.array(path))

    def of_pixel(self, rows: Sequence[int]) -> Sum:
        """Explain a pixel that has these rows in the label images."""
        if self.regions.structure == PYRAMID:
            return self._split(rows, np.array(rows))
        return self.of_node(rows[0])

    def _split(self, rows: Sequence[int], shown: Ints) -> Sum:
        """Split the mean saliency of `rows` into the terms of `shown`, the rest and the offset."""
        weights, value, offset = np.zeros(len(self.scores)), 0.0, 0.0
        for row in rows:
            sources, own = self._weights(row)
            weights[sources] += self.gain[row] / len(rows) * own
            value += float(self.regions[SALIENCY][row]) / len(rows)
            offset += float(self.offset[row]) / len(rows)
        terms = self._terms(shown, weights)
        weights[shown] = 0
        rest = self._terms(weights.nonzero()[0], weights)
        elsewhere = float(rest.contributions.sum())
        total = terms.contributions.sum() + elsewhere + offset
        if not math.isclose(total, value, rel_tol=2e-6, abs_tol=2e-6):
            raise HierarchyError(
                "the graph was changed after it was scored, or the weights of its fusion "
                "do not give its values; run the model again"
            )
        others = self._terms(rest.rows[largest(rest.contributions, _MOST_OTHERS)], weights)
        return Sum(value, terms, others, elsewhere, offset)

    def _terms(self, rows: Ints, weights: Floats) -> Terms:
        return Terms(rows, weights[rows], weights[rows] * self.scores[rows])

    def explain(self, parts: Sum) -> Explanation:
        def listed(terms: Terms) -> list[Term]:
            nodes, scores = self.regions.nodes, self.scores
            return [
                Term(int(nodes[row]), float(scores[row]), weight, self.factors(row))
                for row, weight in zip(terms.rows.tolist(), terms.weights.tolist(), strict=True)
            ]

        terms, others = listed(parts.terms), listed(parts.others)
        return Explanation(parts.value, self.name, terms, parts.elsewhere, parts.offset, others)

    def factors(self, row: int) -> dict[str, Any]:
        data, names = self.regions.data[row], factor_names(self.regions.graph, self.name)
        return {name.removeprefix(f"{self.name}."): data[name] for name in names if name in data}


def largest(values: Floats, count: int) -> Ints:
    """Return the indices of the `count` largest absolute values, the largest first."""
    sizes = -np.abs(values)
    places = sizes.argpartition(count)[:count] if len(sizes) > count else np.arange(len(sizes))
    return np.asarray(places[sizes[places].argsort(kind="stable")])
