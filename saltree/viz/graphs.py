"""Plots of a hierarchy's edges and node attributes."""

from collections.abc import Iterable, Sequence

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from saltree.errors import HierarchyError, OptionError
from saltree.graph import Hierarchy, Regions, paint
from saltree.graph.painting import Painting
from saltree.graph.schema import TREE
from saltree.graph.values import NodeValues, node_values
from saltree.viz.layout import tree_layout
from saltree.viz.plots import current_axes, plot_map, plot_partition


def plot_adjacency(
    h: Hierarchy,
    cut: int | nx.Graph | None = None,
    *,
    weight: str = "weight",
    ax: Axes | None = None,
) -> Axes:
    """Draw the adjacency graph of a cut, or of the leaves, over the image. Width shows `weight`."""
    graph = cut if isinstance(cut, nx.Graph) else h.cut(len(h.leaves) if cut is None else cut)
    ax = plot_partition(h, graph, color="white", ax=ax)
    place = {node: centroid[::-1] for node, centroid in graph.nodes(data="centroid")}
    weights = np.array([value for *_, value in graph.edges(data=weight, default=0)], float)
    widths = 0.4 + 2.6 * weights / (weights.max(initial=0) or 1)
    lines = [(place[u], place[v]) for u, v in graph.edges]
    ax.add_collection(LineCollection(lines, colors="cyan", linewidths=widths.tolist()))
    x, y = np.transpose(list(place.values()))
    ax.scatter(x, y, s=14, c="black", edgecolors="cyan", zorder=3)
    return ax


def plot_tree(
    h: Hierarchy, values: NodeValues | None = None, *, cmap: str = "viridis", ax: Axes | None = None
) -> Axes:
    """Draw the inclusion tree. Nodes show `values`, or else their mean color, and their area."""
    from skimage.color import lab2rgb

    regions, ax = Regions(h), current_axes(ax)
    x, y = tree_layout(regions)
    points = np.column_stack([x, y])
    children, parents = points[regions.inclusion.first], points[regions.inclusion.second]
    bends = (
        np.column_stack([children[:, 0], parents[:, 1]]) if regions.structure == TREE else parents
    )
    lines = list(np.stack([children, bends, parents], axis=1))
    ax.add_collection(LineCollection(lines, colors="0.65", linewidths=0.7, zorder=1))
    sizes = 8 + 120 * np.sqrt(regions["area"] / regions["area"][-1])
    if values is None:
        ax.scatter(x, y, s=sizes, c=lab2rgb(regions["lab"]), edgecolors="0.3", linewidths=0.4)
    else:
        column = node_values(regions, values)
        if column.ndim > 1:
            raise HierarchyError("a tree is colored by one number a node, not by a vector")
        bar = ax.figure.colorbar(ax.scatter(x, y, s=sizes, c=column, cmap=cmap), ax=ax)
        bar.set_label(values if isinstance(values, str) else "", parse_math=False)
    ax.set_axis_off()
    return ax


def plot_cues(
    h: Hierarchy, names: Sequence[str], how: Painting = "mean", *, ax: Iterable[Axes] | None = None
) -> list[Axes]:
    """Paint node attributes side by side, each stretched to 0-1. `ax` has axes for each name."""
    names = [names] if isinstance(names, str) else names
    if ax is None:
        import matplotlib.pyplot as plt

        size = (3 * len(names), 3)
        ax = plt.subplots(1, len(names), figsize=size, layout="constrained", squeeze=False)[1][0]
    axes = list(np.array(ax, object).flat)
    if len(axes) != len(names):
        raise OptionError(f"{len(names)} names need as many axes; got {len(axes)}")
    for name, each in zip(names, axes, strict=True):
        plot_map(paint(h, name, how, normalize=True), ax=each).set_title(name, parse_math=False)
    return axes
