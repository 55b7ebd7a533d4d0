"""The lines of every explanation, ranked and folded, so that the page only has to draw them.

A line is ``[contribution, row, weight]`` for a region, and ``[contribution, label, lines]`` for
anything else. Where it has lines of its own, they add up to it.
"""

from typing import Any

from saltree._internal.types import Floats, Ints
from saltree.analysis.explain import SLIGHT, Explainer, Sum, Terms, largest
from saltree.cues.score import factor_names
from saltree.errors import SaltreeError
from saltree.graph import Regions
from saltree.graph.schema import PYRAMID
from saltree.viz.inspector.attributes import attribute

Line = list[Any]

_MOST_OPEN, _MOST_FOLDED = 8, 40
_DECIMALS = 6
_UNSEEN = 5e-5  # the page shows four decimals


def explanations(regions: Regions, atoms: Ints) -> dict[str, Any]:
    """Explain each node, and in a pyramid each atom. Or say why that cannot be done."""
    try:
        explainer = Explainer(regions)
        nodes = [_lines(explainer.of_node(row)) for row in range(len(regions))]
        pixels = None  # in a tree or stack, a pixel has the explanation of its leaf
        if regions.structure == PYRAMID:
            pixels = [_lines(explainer.of_pixel(rows)) for rows in atoms.T.tolist()]
    except SaltreeError as error:
        return {"problem": str(error)}
    factors = factor_names(regions.graph, explainer.name)
    (scores,) = attribute(explainer.name, explainer.scores.tolist())["columns"]
    return {"scores": scores, "factors": factors, "nodes": nodes, "atoms": pixels}


def rounded(values: Floats) -> list[float]:
    result: list[float] = (values.round(_DECIMALS) + 0.0).tolist()
    return result


def _lines(parts: Sum) -> dict[str, Any]:
    contributions = parts.terms.contributions
    # The first term is the region that was asked about. It has a line, however little it adds.
    places = largest(contributions, _MOST_OPEN + _MOST_FOLDED).tolist()
    shown = {0} | {at for at in places[:_MOST_OPEN] if abs(contributions[at]) >= SLIGHT}
    if len(contributions) == len(shown) + 1:  # folding a single line would save no room
        shown.update(places)
    count = len(shown)
    ranked = _terms(parts.terms, [*sorted(shown), *(at for at in places if at not in shown)])
    lines = [line for _, line in ranked[:count]]
    if len(parts.others.rows):
        lines.append(_fold("other regions", parts.elsewhere, _terms(parts.others, slice(None))))
    if abs(parts.offset) >= _UNSEEN:
        lines.append([round(parts.offset, _DECIMALS), "offset", []])
    lines.sort(key=lambda line: -abs(line[0]))
    if folded := len(contributions) - count:
        total = float(contributions.sum()) - sum(amount for amount, _ in ranked[:count])
        lines.append(_fold(f"{folded} smaller terms", total, ranked[count:]))
    return {"total": round(parts.value, _DECIMALS), "lines": lines}


def _terms(terms: Terms, places: list[int] | slice) -> list[tuple[float, Line]]:
    """Return the exact contribution and the line of each of these terms."""
    amounts, rows, weights = terms.contributions[places], terms.rows[places], terms.weights[places]
    columns = amounts.tolist(), rounded(amounts), rows.tolist(), weights.tolist()
    return [
        (amount, [shown, row, float(f"{weight:.4g}")])
        for amount, shown, row, weight in zip(*columns, strict=True)
    ]


def _fold(label: str, total: float, terms: list[tuple[float, Line]]) -> Line:
    seen = [term for term in terms if abs(term[0]) >= _UNSEEN]
    lines, rest = [line for _, line in seen], total - sum(amount for amount, _ in seen)
    if lines and abs(rest) >= _UNSEEN:
        lines.append([round(rest, _DECIMALS), "the rest", []])
    return [round(total, _DECIMALS), label, lines]
