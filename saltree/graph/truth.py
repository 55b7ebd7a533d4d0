"""A true mask on the nodes of a hierarchy."""

from saltree._internal.types import Bools, Floats
from saltree.errors import ImageError
from saltree.graph.regions import Regions

#: The node attribute for a region's share of a true mask.
OBJECT_SHARE = "object_share"


def object_share(regions: Regions, objects: Bools) -> Floats:
    """Return the share of each region's pixels that a true mask marks as object."""
    shape = regions.picture.grid.shape
    if objects.shape != shape:
        raise ImageError(f"the mask has shape {objects.shape}; its image, {shape}")
    return regions.pool(objects)
