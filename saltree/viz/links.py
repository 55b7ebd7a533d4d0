"""Drawing edges as lines, and the nodes and edges that a user has added."""

import math
from collections.abc import Hashable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from saltree._internal.types import Floats
from saltree.viz.additions import Edge, by_kind, label
from saltree.viz.legends import add_legend

Places = Mapping[Hashable, Any]

# More names than these would cover the plot.
_MOST_NAMES, _MOST_KINDS, _LONGEST_NAME = 12, 8, 24
_THINNEST = 0.4


def draw_edges(
    ax: Axes,
    edges: Sequence[Edge],
    places: Places,
    weight: str,
    *,
    missing: float = 0.0,
    widest: float = 3.0,
    arched: bool = False,
    **style: Any,
) -> LineCollection:
    """Draw a line for each edge. `missing` is the weight of those that have none."""
    given = (data.get(weight, missing) for *_, data in edges)
    weights = np.array([max(value, 0) if _is_finite(value) else 0 for value in given], float)
    widths = _THINNEST + (widest - _THINNEST) * weights / (weights.max(initial=0) or 1)
    lines = np.array([(places[u], places[v]) for u, v, _ in edges], float).reshape(-1, 2, 2)
    if arched:
        lines = _arches(lines[:, :1], lines[:, 1:])
    collection = LineCollection(list(lines), linewidths=widths.tolist(), **style)
    ax.add_collection(collection)
    return collection


def _arches(start: Floats, end: Floats) -> Floats:
    """Let lines sag, since straight ones among the leaves of a tree would hide each other."""
    along = np.linspace(0, 1, 17)[:, None]
    sag = 0.4 * along * (1 - along) * np.abs(end - start)[..., :1]
    return np.asarray(start + along * (end - start) - sag * (0, 1))


def draw_additions(
    ax: Axes,
    nodes: Sequence[Hashable],
    edges: Sequence[Edge],
    places: Places,
    weight: str,
    *,
    arched: bool = False,
) -> None:
    """Draw nodes that are no regions as named squares, and own edges dashed, with a legend."""
    kinds = by_kind(edges)
    style: dict[str, Any] = {"widest": 1.5, "arched": arched, "linestyles": "--", "zorder": 2.5}
    lines = [
        draw_edges(ax, own, places, weight, missing=1, colors=color, **style)
        for _, color, own in kinds
    ]
    if 0 < len(kinds) <= _MOST_KINDS:
        names = [_shortened(kind) for kind, *_ in kinds]
        below: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "ncols": 3}
        add_legend(ax, lines, names, fontsize="small", frameon=False, **below)
    if nodes:
        x, y = np.transpose([places[node] for node in nodes])
        ax.scatter(x, y, s=40, marker="s", c="white", edgecolors="black", zorder=4, clip_on=False)
    for node in nodes if len(nodes) <= _MOST_NAMES else ():
        ax.annotate(
            _shortened(label(node)),
            places[node],
            xytext=(0, -7),
            textcoords="offset points",
            ha="center",
            va="top",
            fontsize="small",
            bbox={"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 1},
            parse_math=False,
        )


def in_a_row(nodes: Sequence[Hashable], width: float, y: float) -> dict[Hashable, Any]:
    """Spread nodes evenly from 0 to `width`."""
    return {node: ((k + 0.5) * width / len(nodes), y) for k, node in enumerate(nodes)}


def is_point(value: Any) -> bool:
    is_listed = isinstance(value, tuple | list) or np.ndim(value) == 1
    return is_listed and len(value) == 2 and all(map(_is_finite, value))


def _is_finite(value: Any) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_NAME else f"{text[: _LONGEST_NAME - 1]}…"
