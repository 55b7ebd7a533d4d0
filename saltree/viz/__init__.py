"""Plots, and the inspector."""

from saltree.viz.graphs import plot_adjacency, plot_cues, plot_tree
from saltree.viz.inspector import Inspector, inspect
from saltree.viz.plots import plot_f_curves, plot_map, plot_overlay, plot_partition, plot_pr_curves

__all__ = [
    "Inspector",
    "inspect",
    "plot_adjacency",
    "plot_cues",
    "plot_f_curves",
    "plot_map",
    "plot_overlay",
    "plot_partition",
    "plot_pr_curves",
    "plot_tree",
]
