"""Plots of evaluations, and the files of a comparison."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from saltree._internal.types import Array, Bytes
from saltree.image import ImageLike
from saltree.image.working import WorkingPicture
from saltree.metrics import Comparison, Evaluation
from saltree.metrics.tables import FORMATS, summary_table
from saltree.viz.figures import encode_figure
from saltree.viz.plots import add_legend, current_axes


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


#: For each image: its picture or None, its mask, and each method's map.
Thumbnails = Mapping[str, Sequence[Bytes | None]]

FILES = (
    *(f"scores{suffix}" for suffix in FORMATS.values()),
    *("per-image.csv", "pr.png", "f.png", "worst.png", "pr.pdf", "f.pdf"),
)

_CELL_INCHES = 1.9


def thumbnail(image: ImageLike) -> Bytes:
    return WorkingPicture.read(image, 200).rgb


def report_files(comparison: Comparison, thumbnails: Thumbnails, n: int) -> dict[str, bytes]:
    """Return the contents of each of `FILES`."""
    data = comparison.to_dict()
    tables = [*(summary_table(data, kind) for kind in FORMATS), comparison.per_image_table()]
    evaluations = {method: comparison.evaluation(method) for method in comparison.methods}
    figures = [Figure(figsize=(5, 4.5), dpi=150, layout="constrained") for _ in range(2)]
    plot_pr_curves(evaluations, ax=figures[0].subplots())
    plot_f_curves(evaluations, ax=figures[1].subplots())
    figures.append(_worst_cases(comparison, thumbnails, n))
    contents = [*map(str.encode, tables), *(encode_figure(figure, "png") for figure in figures)]
    with rc_context({"pdf.fonttype": 42}):  # publishers refuse the default, Type 3
        contents += [encode_figure(figure, "pdf") for figure in figures[:2]]
    return dict(zip(FILES, contents, strict=True))


def _worst_cases(comparison: Comparison, thumbnails: Thumbnails, n: int) -> Figure:
    """Draw a block for each method, with a column for each of its worst images."""
    methods, n = comparison.methods, min(n, len(comparison.images))
    scores = [comparison.per_image(method)["s_measure"] for method in methods]
    labels = ["image", "mask", *methods]
    first = int(next(iter(thumbnails.values()))[0] is None)
    # Up to three methods are all shown on each one's cases; beyond that, the sheet would be huge.
    shown = [
        [*range(first, 2), *(range(2, len(labels)) if len(methods) <= 3 else [2 + own])]
        for own in range(len(methods))
    ]
    height = len(methods) * (len(shown[0]) * _CELL_INCHES * 0.85 + 0.4)
    figure = Figure(figsize=(max(n, 3) * _CELL_INCHES + 0.4, height), layout="constrained")
    blocks = figure.subfigures(len(methods), squeeze=False)[:, 0]
    for block, method, rows in zip(blocks, methods, shown, strict=True):
        block.suptitle(f"The worst cases of {method}, by S", parse_math=False)
        axes = block.subplots(len(rows), n, squeeze=False, subplot_kw={"xticks": [], "yticks": []})
        for column, image in zip(axes.T, comparison.worst(method, n), strict=True):
            column[0].set_title(image[-24:], fontsize=9, parse_math=False)
            for ax, row in zip(column, rows, strict=True):
                ax.imshow(thumbnails[image][row])
                if row >= 2:
                    score = scores[row - 2][comparison.images.index(image)]
                    ax.set_xlabel(f"S {score:.2f}", fontsize=8, labelpad=1)
        for ax, row in zip(axes[:, 0], rows, strict=True):
            ax.set_ylabel(labels[row][-20:], fontsize=9, parse_math=False)
    return figure
