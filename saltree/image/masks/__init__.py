"""The one reader of masks and maps. docs/reference/masks.md has its rules."""

from saltree.image.masks.labels import LabelImage
from saltree.image.masks.maps import read_map, read_map_or_mask
from saltree.image.masks.mask import Mask, MaskLike, MaskValues

__all__ = ["LabelImage", "Mask", "MaskLike", "MaskValues", "read_map", "read_map_or_mask"]
