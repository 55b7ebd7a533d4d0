"""Plots of evaluations over the 256 thresholds."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from saltree._internal.types import Array
from saltree.metrics import Evaluation
from saltree.viz.legends import add_legend
from saltree.viz.pixels import current_axes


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
    _plot(points, ax, legend_at="best")  # a poor method's curve runs along the bottom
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
    _plot(points, ax, legend_at="lower left")
    ax.set(xlabel="threshold", ylabel="F", xlim=(0, 255), ylim=(0, 1))
    return ax


def _plot(curves: Mapping[str, tuple[Array, ...]], ax: Axes, legend_at: str) -> None:
    lines = [ax.plot(*points)[0] for points in curves.values()]
    ax.grid(alpha=0.3)
    add_legend(ax, lines, list(curves), loc=legend_at)
