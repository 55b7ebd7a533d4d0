"""The inspector: one HTML file in which the picture and the tree are linked."""

from saltree.viz.inspector.page import inspect

__all__ = ["inspect"]
