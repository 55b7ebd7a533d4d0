"""Plots of partitions, maps and evaluations. Each draws on `ax`, or else on the current axes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import networkx as nx
import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from saltree._internal.types import Array, Floats, Ints
from saltree.errors import HierarchyError, OptionError
from saltree.graph import Hierarchy, Regions, paint
from saltree.graph.arrays.partition import Cracks
from saltree.graph.cut import label_image
from saltree.graph.operations.paint import Painting, cut_rows
from saltree.graph.schema import SALIENCY
from saltree.graph.values import NodeValues
from saltree.image import Grid, ImageLike, read_image
from saltree.image.working import WorkingPicture
from saltree.metrics import Evaluation

#: The name of a layer, or its name and one of its channels.
Layer = str | tuple[str, int]
_UNKNOWN = "#5a1f3c"


def plot_partition(
    h: Hierarchy | Regions,
    cut: int | nx.Graph | None = None,
    *,
    color: str = "yellow",
    layer: Layer | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the outlines of a partition over the image.

    Parameters
    ----------
    h : Hierarchy or Regions
        The graph, or a read of it.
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
    regions = Regions.of(h)
    chosen = regions.is_leaf if cut is None else cut_rows(regions, cut)
    grid = regions.picture.grid
    ax = _show_picture(regions.picture, layer, grid.shape, ax)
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
    image: ImageLike | Hierarchy | Regions,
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
    image : picture, Hierarchy or Regions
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
    if isinstance(image, Hierarchy | Regions):
        # A network gives node values as one column.
        if len(shape) < 2 or (shape[1] == 1 and shape != image.picture.grid.shape):
            shown = painted_map(image, saliency)
        ax = _show_picture(image.picture, layer, shown.shape, ax)
    elif len(shape) < 2 or layer is not None:
        raise OptionError("node values and layer= need a Hierarchy in place of the picture")
    else:
        ax = show_pixels(read_image(image), shape, ax)
    return show_pixels(shown, shown.shape, ax, cmap=cmap, alpha=alpha, vmin=0, vmax=1)


def plot_pr_curves(evaluations: Mapping[str, Evaluation], *, ax: Axes | None = None) -> Axes:
    """Draw mean precision against mean recall, over the 256 thresholds.

    Each axis ends at 1, and starts at the highest tenth that lies below all of the curves, so that
    good methods can be told apart. Only the point of threshold 0 can fall outside. That threshold
    marks every pixel, so it says nothing about a method. Limits that you have set on `ax` are kept.

    Parameters
    ----------
    evaluations : dict of str to Evaluation
        Each gets a curve, with its name in the legend.
    ax : matplotlib.axes.Axes, optional
        The default is the current axes.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> import matplotlib.figure, numpy as np, saltree
    >>> evaluation = saltree.metrics.Evaluation()
    >>> evaluation.add(np.eye(4), np.eye(4, dtype=bool))
    >>> ax = matplotlib.figure.Figure().add_subplot()
    >>> ax = saltree.viz.plot_pr_curves({"mine": evaluation}, ax=ax)
    """
    ax = current_axes(ax)
    curves = {name: each.curves() for name, each in evaluations.items()}
    points = {name: (c.recall, c.precision) for name, c in curves.items()}
    earlier = ax.dataLim.frozen()
    _plot_curves(points, ax, legend_at="best")  # a poor method's curve runs along the bottom
    # Data limits, unlike fixed ones, leave room for earlier curves and for those of shared axes.
    ax.dataLim.set(earlier)
    for recall, precision in points.values():
        lowest = np.array([recall[1:].min(), precision[1:].min()])
        ax.update_datalim([np.maximum(np.ceil(10 * lowest) - 1, 0) / 10, (1, 1)])
    ax.margins(0)
    ax.set(xlabel="recall", ylabel="precision")
    return ax


def plot_f_curves(evaluations: Mapping[str, Evaluation], *, ax: Axes | None = None) -> Axes:
    """Draw mean F against the threshold, from 0 to 255.

    Parameters
    ----------
    evaluations : dict of str to Evaluation
        Each gets a curve, with its name in the legend.
    ax : matplotlib.axes.Axes, optional
        The default is the current axes.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> import matplotlib.figure, numpy as np, saltree
    >>> evaluation = saltree.metrics.Evaluation()
    >>> evaluation.add(np.eye(4), np.eye(4, dtype=bool))
    >>> ax = matplotlib.figure.Figure().add_subplot()
    >>> ax = saltree.viz.plot_f_curves({"mine": evaluation}, ax=ax)
    """
    ax = current_axes(ax)
    points = {name: (each.curves().f_measure,) for name, each in evaluations.items()}
    _plot_curves(points, ax, legend_at="lower left")
    ax.set(xlabel="threshold", ylabel="F", xlim=(0, 255), ylim=(0, 1))
    return ax


def _plot_curves(curves: Mapping[str, tuple[Array, ...]], ax: Axes, legend_at: str) -> None:
    lines = [ax.plot(*points)[0] for points in curves.values()]
    ax.grid(alpha=0.3)
    add_legend(ax, lines, list(curves), loc=legend_at)


def _outlines(labels: Ints, grid: Grid) -> Floats:
    """Return each crack as a segment between two (x, y) points of the input."""
    cracks = Cracks.find(labels, grid)
    width = labels.shape[1]
    rows, columns = grid.edges
    start_row, start_column = np.divmod(cracks.after, width)
    end_row, end_column = np.divmod(cracks.before, width)
    points = [columns[start_column], rows[start_row], columns[end_column + 1], rows[end_row + 1]]
    return np.column_stack(points).reshape(-1, 2, 2).astype(np.float64) - 0.5


def current_axes(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt  # picks a backend, so only when it is needed

    return plt.gca()


def show_pixels(pixels: Any, shape: tuple[int, ...], ax: Axes | None, **style: Any) -> Axes:
    """Draw an image of any size over the coordinates of an input of this shape."""
    ax = current_axes(ax)
    extent = -0.5, shape[1] - 0.5, shape[0] - 0.5, -0.5
    # Reducing a large map before it is colored is several times as quick.
    ax.imshow(pixels, extent=extent, interpolation_stage="data", **style)
    ax.set_axis_off()
    return ax


def _show_picture(
    picture: WorkingPicture, layer: Layer | None, shape: tuple[int, ...], ax: Axes | None
) -> Axes:
    """Draw the colors, or a layer in gray over its own range."""
    if layer is None:
        return show_pixels(picture.rgb, shape, ax)
    gray = colormaps["gray"].with_extremes(bad=_UNKNOWN)
    return show_pixels(_channel(picture, layer), shape, ax, cmap=gray)


def _channel(picture: WorkingPicture, layer: Layer) -> Floats:
    name, channel = layer if isinstance(layer, tuple) and len(layer) == 2 else (layer, None)
    if not isinstance(name, str) or name not in picture.layers:
        known = ", ".join(map(repr, picture.layers)) or "none"
        raise OptionError(f"layer= names {name!r:.60}; the picture's layers are {known}")
    channels = np.atleast_3d(picture.layers[name])
    count = channels.shape[2]
    if channel is None and count == 1:
        return channels[..., 0]
    if not isinstance(channel, Integral) or not 0 <= channel < count:
        raise OptionError(
            f"the layer {name!r} has the channels 0 to {count - 1}; "
            f"choose one, as in layer=({name!r}, 0)"
        )
    return channels[..., channel]


def painted_map(h: Hierarchy | Regions, values: NodeValues, how: Painting | None = None) -> Floats:
    """Paint values in 0-1. A model's map is there already, and others are stretched."""
    painted = paint(h, values, how, normalize=not (isinstance(values, str) and values == SALIENCY))
    if painted.shape[2:] not in ((), (1,), (3,)):
        raise HierarchyError(
            f"a plot shows one number a region, or three as a color; got {painted.shape[2]}"
        )
    return painted


def add_legend(ax: Axes, lines: Sequence[Artist], names: Sequence[str], **style: Any) -> None:
    """Show names as they are. Matplotlib reads $ as math, and before 3.10 drops a name like _a."""
    legend = ax.legend(lines, [""] * len(lines), **style)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, parse_math=False)
