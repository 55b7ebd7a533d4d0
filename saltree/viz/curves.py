"""Plots of evaluations over the 256 thresholds."""

from collections.abc import Mapping

from matplotlib.axes import Axes

from saltree._internal.types import Array
from saltree.metrics import Evaluation
from saltree.viz.plots import current_axes


def plot_pr_curves(evaluations: Mapping[str, Evaluation], *, ax: Axes | None = None) -> Axes:
    """Draw mean precision against mean recall, with a curve for each named evaluation."""
    curves = {name: each.curves() for name, each in evaluations.items()}
    ax = _plot({name: (c.recall, c.precision) for name, c in curves.items()}, ax)
    ax.set(xlabel="recall", ylabel="precision", xlim=(0, 1))
    return ax


def plot_f_curves(evaluations: Mapping[str, Evaluation], *, ax: Axes | None = None) -> Axes:
    """Draw mean F against the threshold, with a curve for each named evaluation."""
    ax = _plot({name: (each.curves().f_measure,) for name, each in evaluations.items()}, ax)
    ax.set(xlabel="threshold", ylabel="F", xlim=(0, 255))
    return ax


def _plot(curves: Mapping[str, tuple[Array, ...]], ax: Axes | None) -> Axes:
    ax = current_axes(ax)
    lines = [ax.plot(*points)[0] for points in curves.values()]
    ax.set(ylim=(0, 1))
    ax.grid(alpha=0.3)
    for text in ax.legend(lines, list(curves), loc="lower left").get_texts():
        text.set_parse_math(False)
    return ax
