"""Plots of hierarchies and maps. Each draws on `ax`, or on the current axes, and returns it."""

from __future__ import annotations

from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from saltree._internal.types import Floats, Ints
from saltree.errors import OptionError
from saltree.graph import Hierarchy, Regions
from saltree.graph.arrays.partition import Cracks
from saltree.graph.cut import label_image
from saltree.graph.operations.paint import cut_rows
from saltree.graph.operations.values import NodeValues
from saltree.image import Grid, ImageLike, read_image
from saltree.viz.pixels import Layer, painted_map, show_picture, show_pixels


def plot_partition(
    h: Hierarchy,
    cut: int | nx.Graph | None = None,
    *,
    color: str = "yellow",
    layer: Layer | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the outlines of a partition over the image.

    Parameters
    ----------
    h : Hierarchy
        The graph.
    cut : int or graph, optional
        A number of regions, or a result of `Hierarchy.cut`. The default is the leaves.
    color : str
        The color of the outlines.
    layer : str or (str, int), optional
        Show this layer, or this channel of it, in place of the colors. It is gray from its lowest
        value to its highest, and dark red where it is unknown.
    ax : matplotlib.axes.Axes, optional
        The default is the current axes.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Raises
    ------
    HierarchyError
        If the graph has no such cut.
    OptionError
        If the picture has no such layer.

    Examples
    --------
    >>> import matplotlib.figure, saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 20)
    >>> ax = saltree.viz.plot_partition(h, 5, ax=matplotlib.figure.Figure().add_subplot())
    """
    regions = Regions(h)
    chosen = regions.is_leaf if cut is None else cut_rows(regions, cut)
    grid = regions.picture.grid
    ax = show_picture(regions.picture, layer, grid.shape, ax)
    outlines = _outlines(label_image(regions, chosen, regions.nodes), grid)
    ax.add_collection(
        LineCollection(list(outlines), colors=color, linewidths=0.6, capstyle="projecting")
    )
    return ax


def plot_map(saliency: Floats, *, cmap: str = "gray", ax: Axes | None = None) -> Axes:
    """Draw a saliency map, with 0 and 1 at the ends of the color scale.

    Parameters
    ----------
    saliency : ndarray, H x W
        The map. `plot_cues` takes node values.
    cmap : str
        Matplotlib's color map.
    ax : matplotlib.axes.Axes, optional
        The default is the current axes.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> import matplotlib.figure, numpy as np, saltree
    >>> ax = saltree.viz.plot_map(np.eye(4), ax=matplotlib.figure.Figure().add_subplot())
    """
    return show_pixels(saliency, saliency.shape, ax, cmap=cmap, vmin=0, vmax=1)


def plot_overlay(
    image: ImageLike | Hierarchy,
    saliency: Floats | NodeValues,
    *,
    cmap: str = "inferno",
    alpha: float = 0.6,
    layer: Layer | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a saliency map, or node values, over the image.

    Parameters
    ----------
    image : picture or Hierarchy
        What lies below.
    saliency : ndarray, H x W, or node values
        A map in 0-1. With a hierarchy, also a name, dict, array, tensor, cue or function, which is
        painted as in `plot_cues`.
    cmap : str
        Matplotlib's color map.
    alpha : float
        The opacity of the map.
    layer : str or (str, int), optional
        Show this layer of the hierarchy, or this channel of it, in place of the colors.
    ax : matplotlib.axes.Axes, optional
        The default is the current axes.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Raises
    ------
    HierarchyError
        If a region that is painted has no value.
    OptionError
        If the picture has no such layer, or node values or a layer come without a hierarchy.

    Examples
    --------
    >>> import matplotlib.figure, saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 20)
    >>> ax = saltree.viz.plot_overlay(h, "area", ax=matplotlib.figure.Figure().add_subplot())
    """
    shown: Any = saliency
    shape: Any = getattr(shown, "shape", ())
    if isinstance(image, Hierarchy):
        # A network gives node values as one column.
        if len(shape) < 2 or (shape[1] == 1 and shape != image.image_shape):
            shown = painted_map(image, saliency)
        ax = show_picture(image.picture, layer, shown.shape, ax)
    elif len(shape) < 2 or layer is not None:
        raise OptionError("node values and layer= need a Hierarchy in place of the picture")
    else:
        ax = show_pixels(read_image(image), shape, ax)
    return show_pixels(shown, shown.shape, ax, cmap=cmap, alpha=alpha, vmin=0, vmax=1)


def _outlines(labels: Ints, grid: Grid) -> Floats:
    """Return each crack as a segment between two (x, y) points of the input."""
    cracks = Cracks.find(labels, grid)
    width = labels.shape[1]
    rows, columns = grid.edges
    start_row, start_column = np.divmod(cracks.after, width)
    end_row, end_column = np.divmod(cracks.before, width)
    points = [columns[start_column], rows[start_row], columns[end_column + 1], rows[end_row + 1]]
    return np.column_stack(points).reshape(-1, 2, 2).astype(np.float64) - 0.5
