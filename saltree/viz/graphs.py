"""Plots of a hierarchy's edges and node values."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from itertools import cycle
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from saltree._internal.types import Floats
from saltree.errors import HierarchyError, OptionError
from saltree.graph import Hierarchy, Regions
from saltree.graph.arrays.trees import gather_up, span_starts
from saltree.graph.cut import select_cut
from saltree.graph.derived import cut_graph
from saltree.graph.operations.paint import Painting
from saltree.graph.schema import ADJACENCY, TREE
from saltree.graph.table import has_shape
from saltree.graph.values import NodeValues, node_values
from saltree.viz.plots import Layer, add_legend, current_axes, painted_map, plot_map, plot_partition

Edge = tuple[Hashable, Hashable, dict[str, Any]]
Places = Mapping[Hashable, Any]

#: The colors of a user's kinds of edge, in turn. They differ from those of adjacency and choices.
_KIND_COLORS = ("#ff4fd8", "#ffa726", "#9d7bff", "#8bc34a", "#ff5252", "#c9a27e")
# More names than these would cover the plot.
_MOST_NAMES, _MOST_KINDS, _LONGEST_NAME = 12, 8, 24
_THINNEST = 0.4


def plot_adjacency(
    h: Hierarchy | Regions,
    cut: int | nx.Graph | None = None,
    *,
    weight: str = "weight",
    layer: Layer | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the adjacency graph of a partition over the image.

    Your own edges in the cut are dashed, with a color for each kind. Your own nodes are squares,
    at their ``centroid`` if they have one, and else below the image.

    Parameters
    ----------
    h : Hierarchy or Regions
        The graph, or a read of it.
    cut : int or graph, optional
        A number of regions, or a result of `Hierarchy.cut`. The default is the leaves.
    weight : str
        The edge attribute that the width of a line shows, relative to the largest of its kind.
    layer : str or (str, int), optional
        Show this layer, or this channel of it, in place of the colors.
    ax : matplotlib.axes.Axes, optional
        The default is the current axes.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Raises
    ------
    HierarchyError
        If the graph has no such cut, or a region has no centroid.
    OptionError
        If the picture has no such layer.

    Examples
    --------
    >>> import matplotlib.figure, saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 20)
    >>> h.add_edge("background", 0, kind="prior")
    >>> ax = saltree.viz.plot_adjacency(h, ax=matplotlib.figure.Figure().add_subplot())
    """
    regions = Regions.of(h)
    size = int(regions.is_leaf.sum()) if cut is None else cut
    graph: nx.Graph = (
        cut if isinstance(cut, nx.Graph) else cut_graph(regions, select_cut(regions, size))
    )
    # A node that only the cut has is the user's, unless it has a bbox: then `row` refuses it, since
    # the cut is one of another hierarchy.
    centers = {
        node: regions["centroid"][regions.row(node), ::-1]
        for node, data in graph.nodes.items()
        if node not in regions.other_nodes and (node in regions.graph or "bbox" in data)
    }
    ax = plot_partition(regions, graph.subgraph(centers), color="white", layer=layer, ax=ax)
    others = [node for node in graph if node not in centers]
    stated = {node: graph.nodes[node].get("centroid") for node in others}
    placed = {node: at[::-1] for node, at in stated.items() if has_shape(at, (2,))}
    height, width = regions.picture.grid.shape
    below = _in_a_row([n for n in others if n not in placed], width, height + 0.05 * width)
    places = centers | placed | below

    adjacency: list[Edge] = []
    own: list[Edge] = []
    for u, v, data in graph.edges(data=True):
        is_adjacency = u in centers and v in centers and data.get("kind") == ADJACENCY
        (adjacency if is_adjacency else own).append((u, v, data))
    _draw_edges(ax, adjacency, places, weight, colors="cyan")
    x, y = np.transpose(list(centers.values()))
    ax.scatter(x, y, s=14, c="black", edgecolors="cyan", zorder=3)
    _draw_additions(ax, others, own, places, weight)
    if below:
        ax.set_ylim(bottom=height + 0.12 * width)
    return ax


def plot_tree(
    h: Hierarchy | Regions,
    values: NodeValues | None = None,
    *,
    cmap: str = "viridis",
    ax: Axes | None = None,
) -> Axes:
    """Draw the inclusion tree, with each region as a dot whose size shows its area.

    In a merge tree, height is the logarithm of the number of regions left. Your own edges are
    dashed, with a color for each kind, and your own nodes are squares below the leaves.

    Parameters
    ----------
    h : Hierarchy or Regions
        The graph, or a read of it.
    values : str, dict, array, tensor, cue or function, optional
        A number for each region, as in `saltree.paint`, which colors its dot. A region without
        one is gray. By default a dot has its region's mean color.
    cmap : str
        Matplotlib's color map for the values.
    ax : matplotlib.axes.Axes, optional
        The default is the current axes.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Raises
    ------
    HierarchyError
        If the values are not numbers.

    Examples
    --------
    >>> import matplotlib.figure, saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 20)
    >>> ax = saltree.viz.plot_tree(h, "altitude", ax=matplotlib.figure.Figure().add_subplot())
    """
    from skimage.color import lab2rgb

    regions = Regions.of(h)
    column = None if values is None else node_values(regions, values)
    if column is not None and column.ndim > 1:
        raise HierarchyError("a tree is colored by one number a node, not by a vector")
    ax = current_axes(ax)
    x, y = tree_layout(regions)
    points = np.column_stack([x, y])
    children, parents = points[regions.inclusion.first], points[regions.inclusion.second]
    corners = np.column_stack([children[:, 0], parents[:, 1]])
    bends = corners if regions.structure == TREE else parents
    lines = list(np.stack([children, bends, parents], axis=1))
    ax.add_collection(LineCollection(lines, colors="0.65", linewidths=0.7, zorder=1))
    sizes = 8 + 120 * np.sqrt(regions["area"] / regions["area"][-1])
    if column is None:
        ax.scatter(x, y, sizes, lab2rgb(regions["lab"]), edgecolors="0.3", linewidths=0.4, zorder=3)
    else:
        colors = colormaps.get_cmap(cmap).with_extremes(bad="0.8")
        drawn = ax.scatter(x, y, sizes, column, cmap=colors, plotnonfinite=True, zorder=3)
        ax.figure.colorbar(drawn, ax=ax).set_label(_title(values), parse_math=False)
    others = list(regions.other_nodes)
    places = dict(zip(regions.nodes.tolist(), points, strict=True)) | _in_a_row(others, 1, -0.15)
    _draw_additions(ax, others, regions.other_edges, places, "weight", arched=True)
    ax.set_axis_off()
    return ax


def plot_cues(
    h: Hierarchy | Regions,
    names: NodeValues | Sequence[NodeValues],
    how: Painting | None = None,
    *,
    ax: Axes | Iterable[Axes] | None = None,
) -> list[Axes]:
    """Paint node values side by side.

    ``"saliency"`` shows the model's map. Everything else is stretched to 0-1.

    Parameters
    ----------
    h : Hierarchy or Regions
        The graph, or a read of it.
    names : list of str, dict, array, tensor, cue or function
        What each plot shows, as in `saltree.paint`. A single one needs no list.
    how : {"mean", "max", "leaves"}, optional
        How a pixel's value follows from its regions, as in `saltree.paint`.
    ax : list of matplotlib.axes.Axes, optional
        One for each plot. The default is a new figure.

    Returns
    -------
    list of matplotlib.axes.Axes
        The axes that were drawn on.

    Raises
    ------
    HierarchyError
        If a region that is painted has no value.
    OptionError
        If there is nothing to plot, or there are not as many axes as plots.

    Examples
    --------
    >>> import matplotlib.figure, saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 20)
    >>> axes = matplotlib.figure.Figure().subplots(1, 2)
    >>> axes = saltree.viz.plot_cues(h, ["area", saltree.cues.CenterPrior()], ax=axes)
    >>> [ax.get_title() for ax in axes]
    ['area', 'center_prior']
    """
    listed = _several(names)
    if not listed:
        raise OptionError("names= is empty, so there is nothing to plot")
    regions = Regions.of(h)
    maps = [painted_map(regions, values, how) for values in listed]
    if ax is None:
        import matplotlib.pyplot as plt

        size = (3 * len(maps), 3)
        ax = plt.subplots(1, len(maps), figsize=size, layout="constrained", squeeze=False)[1][0]
    axes = list(np.array(ax, object).flat)
    if len(axes) != len(maps):
        raise OptionError(f"{len(maps)} names need as many axes; got {len(axes)}")
    for values, painted, each in zip(listed, maps, axes, strict=True):
        plot_map(painted, ax=each).set_title(_title(values), parse_math=False)
    return axes


def _several(given: Any) -> list[Any]:
    """Tell a list of what to plot from one list of numbers."""
    if isinstance(given, list | tuple):
        return [given] if any(isinstance(each, Real | np.bool_) for each in given) else list(given)
    is_listed = isinstance(given, Collection) and not isinstance(given, str | Mapping)
    return list(given) if is_listed and all(isinstance(each, str) for each in given) else [given]


def _title(values: Any) -> str:
    """Return the name of an attribute, a cue, a pandas Series or a function."""
    names = values, getattr(values, "name", None), getattr(values, "__name__", None)
    return next((name for name in names if isinstance(name, str)), "")


def tree_layout(regions: Regions) -> tuple[Floats, Floats]:
    """Return x and y in 0-1 for each row, with the leaves at y = 0 and no edges crossing.

    In a merge tree, y is the logarithm of the number of regions left, so that a cut is a
    horizontal line and the few large merges get room.
    """
    is_tip = np.bincount(regions.inclusion.second, minlength=len(regions)) == 0
    width = gather_up(regions.parent, is_tip).astype(np.int64)
    x = (span_starts(regions.parent, width) + width / 2) / width[-1]
    if regions.structure == TREE:
        left = width[-1] - np.cumsum(~regions.is_leaf)
        y = np.where(regions.is_leaf, 0, np.log(width[-1] / left))
    else:
        y = (regions.birth - regions.birth.min()).astype(np.float64)
    return x, y / (y[-1] or 1)


def label(name: object) -> str:
    """Return the text for a node or a kind. It tells 1 from "1"."""
    is_word = isinstance(name, str) and name[:1].isalpha() and name.isprintable()
    return str(name) if is_word else repr(name)


def by_kind(edges: Iterable[Edge]) -> list[tuple[str, str, list[Edge]]]:
    """Return the label, the color and the edges of each kind, in the order of the labels."""
    found = defaultdict(list)
    for edge in edges:
        kind = edge[2].get("kind")
        found["no kind" if kind is None else label(kind)].append(edge)
    return [(k, color, found[k]) for k, color in zip(sorted(found), cycle(_KIND_COLORS))]


def _draw_edges(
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
        # Straight lines among the leaves of a tree would hide each other.
        along, step = np.linspace(0, 1, 17)[:, None], np.diff(lines, axis=1)
        sag = 0.4 * along * (1 - along) * np.abs(step[..., :1])
        lines = lines[:, :1] + along * step - sag * (0, 1)
    collection = LineCollection(list(lines), linewidths=widths.tolist(), **style)
    ax.add_collection(collection)
    return collection


def _draw_additions(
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
        _draw_edges(ax, own, places, weight, missing=1, colors=color, **style)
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


def _in_a_row(nodes: Sequence[Hashable], width: float, y: float) -> dict[Hashable, Any]:
    """Spread nodes evenly from 0 to `width`."""
    return {node: ((k + 0.5) * width / len(nodes), y) for k, node in enumerate(nodes)}


def _is_finite(value: Any) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_NAME else f"{text[: _LONGEST_NAME - 1]}…"
