"""The inspector, in which the picture and the tree are linked: as a file, and in notebooks."""

from saltree.viz.inspector.notebook import Inspector
from saltree.viz.inspector.opening import inspect

__all__ = ["Inspector", "inspect"]
