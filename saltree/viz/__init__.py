"""Plots."""

from saltree.viz.demo import overview
from saltree.viz.plots import plot_map, plot_partition, plot_pr_curves, save_figure

__all__ = ["overview", "plot_map", "plot_partition", "plot_pr_curves", "save_figure"]
