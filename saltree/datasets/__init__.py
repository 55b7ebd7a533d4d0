"""Pictures paired with their true masks and layers."""

from saltree.datasets.dataset import Dataset, Example

__all__ = ["Dataset", "Example"]
