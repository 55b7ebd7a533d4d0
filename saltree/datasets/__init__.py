"""Pictures paired with their true masks and layers, and files in COCO's format."""

from saltree.datasets.coco import Annotations, read_coco, write_coco
from saltree.datasets.dataset import Dataset, Example

__all__ = ["Annotations", "Dataset", "Example", "read_coco", "write_coco"]
