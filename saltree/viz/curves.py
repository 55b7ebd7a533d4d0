"""Plots of evaluations over the 256 thresholds."""

from collections.abc import Mapping

from matplotlib.axes import Axes

from saltree._internal.types import Array
from saltree.metrics import Evaluation
from saltree.viz.legends import add_legend
from saltree.viz.pixels import current_axes


def plot_pr_curves(evaluations: Mapping[str, Evaluation], *, ax: Axes | None = None) -> Axes:
    """Draw mean precision against mean recall, over the 256 thresholds.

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
    curves = {name: each.curves() for name, each in evaluations.items()}
    ax = _plot({name: (c.recall, c.precision) for name, c in curves.items()}, ax)
    ax.set(xlabel="recall", ylabel="precision", xlim=(0, 1))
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
    ax = _plot({name: (each.curves().f_measure,) for name, each in evaluations.items()}, ax)
    ax.set(xlabel="threshold", ylabel="F", xlim=(0, 255))
    return ax


def _plot(curves: Mapping[str, tuple[Array, ...]], ax: Axes | None) -> Axes:
    ax = current_axes(ax)
    lines = [ax.plot(*points)[0] for points in curves.values()]
    ax.set(ylim=(0, 1))
    ax.grid(alpha=0.3)
    add_legend(ax, lines, list(curves), loc="lower left")
    return ax
