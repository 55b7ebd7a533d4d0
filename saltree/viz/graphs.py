"""Plots of a hierarchy's edges and node values."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from saltree.errors import HierarchyError, OptionError
from saltree.graph import Hierarchy, Regions
from saltree.graph.operations.paint import Painting
from saltree.graph.operations.values import NodeValues, node_values
from saltree.graph.schema import ADJACENCY, TREE
from saltree.viz.additions import Edge
from saltree.viz.layout import tree_layout
from saltree.viz.links import draw_additions, draw_edges, in_a_row, is_point
from saltree.viz.pixels import Layer, current_axes, painted_map
from saltree.viz.plots import plot_map, plot_partition


def plot_adjacency(
    h: Hierarchy,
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
    h : Hierarchy
        The graph.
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
    regions = Regions(h)
    size = int(regions.is_leaf.sum()) if cut is None else cut
    graph: nx.Graph = cut if isinstance(cut, nx.Graph) else h.cut(size)
    # A node may have been added to the cut alone. One with a box is a region of another graph.
    centers = {
        node: regions["centroid"][regions.row(node), ::-1]
        for node, data in graph.nodes.items()
        if node not in regions.other_nodes and (node in h or "bbox" in data)
    }
    ax = plot_partition(h, graph.subgraph(centers), color="white", layer=layer, ax=ax)
    others = [node for node in graph if node not in centers]
    placed = {n: at[::-1] for n in others if is_point(at := graph.nodes[n].get("centroid"))}
    height, width = regions.picture.grid.shape
    below = in_a_row([n for n in others if n not in placed], width, height + 0.05 * width)
    places = centers | placed | below

    adjacency: list[Edge] = []
    own: list[Edge] = []
    for u, v, data in graph.edges(data=True):
        is_adjacency = u in centers and v in centers and data.get("kind") == ADJACENCY
        (adjacency if is_adjacency else own).append((u, v, data))
    draw_edges(ax, adjacency, places, weight, colors="cyan")
    x, y = np.transpose(list(centers.values()))
    ax.scatter(x, y, s=14, c="black", edgecolors="cyan", zorder=3)
    draw_additions(ax, others, own, places, weight)
    if below:
        ax.set_ylim(bottom=height + 0.12 * width)
    return ax


def plot_tree(
    h: Hierarchy, values: NodeValues | None = None, *, cmap: str = "viridis", ax: Axes | None = None
) -> Axes:
    """Draw the inclusion tree, with each region as a dot whose size shows its area.

    In a merge tree, height is the logarithm of the number of regions left. Your own edges are
    dashed, with a color for each kind, and your own nodes are squares below the leaves.

    Parameters
    ----------
    h : Hierarchy
        The graph.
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

    regions = Regions(h)
    column = None if values is None else node_values(regions, values)
    if column is not None and column.ndim > 1:
        raise HierarchyError("a tree is colored by one number a node, not by a vector")
    ax = current_axes(ax)
    x, y = tree_layout(regions)
    points = np.column_stack([x, y])
    children, parents = points[regions.inclusion.first], points[regions.inclusion.second]
    bends = (
        np.column_stack([children[:, 0], parents[:, 1]]) if regions.structure == TREE else parents
    )
    lines = list(np.stack([children, bends, parents], axis=1))
    ax.add_collection(LineCollection(lines, colors="0.65", linewidths=0.7, zorder=1))
    dots: dict[str, Any] = {
        "s": 8 + 120 * np.sqrt(regions["area"] / regions["area"][-1]),
        "zorder": 3,
    }
    if column is None:
        ax.scatter(x, y, c=lab2rgb(regions["lab"]), edgecolors="0.3", linewidths=0.4, **dots)
    else:
        colors = colormaps.get_cmap(cmap).with_extremes(bad="0.8")
        drawn = ax.scatter(x, y, c=column, cmap=colors, plotnonfinite=True, **dots)
        ax.figure.colorbar(drawn, ax=ax).set_label(_title(values), parse_math=False)
    others = list(regions.other_nodes)
    places = dict(zip(regions.nodes.tolist(), points, strict=True)) | in_a_row(others, 1, -0.15)
    draw_additions(ax, others, regions.other_edges, places, "weight", arched=True)
    ax.set_axis_off()
    return ax


def plot_cues(
    h: Hierarchy,
    names: NodeValues | Sequence[NodeValues],
    how: Painting | None = None,
    *,
    ax: Axes | Iterable[Axes] | None = None,
) -> list[Axes]:
    """Paint node values side by side.

    ``"saliency"`` shows the model's map. Everything else is stretched to 0-1.

    Parameters
    ----------
    h : Hierarchy
        The graph.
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
    maps = [painted_map(h, values, how) for values in listed]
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
