"""From pixels to node values."""

from __future__ import annotations

from typing import Any

from saltree._internal.arrays import as_array
from saltree._internal.types import Array, Floats
from saltree.graph.arrays.statistics import Pooling
from saltree.graph.hierarchy import Hierarchy
from saltree.graph.regions import Regions
from saltree.graph.schema import check_keeps_features
from saltree.image import ImageLike
from saltree.image.decode.sources import is_file
from saltree.image.masks import LabelImage, read_map


def pool(
    h: Hierarchy | Regions,
    values: ImageLike | LabelImage,
    how: Pooling = "mean",
    *,
    name: str | None = None,
    bins: int | Array = 16,
    resize: bool = False,
) -> Floats:
    """Pool per-pixel values onto every region, in time linear in the pixels.

    Parameters
    ----------
    h : Hierarchy or Regions
        The graph, or a read of it.
    values : array, H x W or H x W x C, or the path of a map
        At the size of the input or at the working size.
    how : {"mean", "variance", "min", "max", "histogram", "majority"}
        A histogram sums to 1, and those of several channels are joined end to end. The majority
        is the most frequent label of a `LabelImage`, or of anything that it reads. Pixels without
        a label do not count, and a region that has no others gets -1. A tie goes to the lowest.
    name : str, optional
        Store the result as this node attribute.
    bins : int or array
        The number of histogram bins over each channel's range, or their edges. Values beyond
        the edges count in the outer bins.
    resize : bool
        Take values of any size, and stretch them over the image bilinearly.

    Returns
    -------
    ndarray
        A number or vector for each region, in ascending order of id.

    Raises
    ------
    ImageError
        If the values have another size, or are not all finite numbers.

    Examples
    --------
    >>> import numpy as np, saltree
    >>> h = saltree.from_merges(np.zeros((1, 3)), [[0, 0, 1]], [[0, 1]])
    >>> saltree.pool(h, [[1, 2, 6]], name="heat")
    array([1.5, 6. , 3. ])
    >>> h.nodes[h.root]["heat"]
    3.0
    """
    regions = Regions.of(h)
    array: Any = values
    if how != "majority":  # `regions.pool` reads labels itself
        array = as_array(read_map(values) if is_file(values) else values)
    pooled = regions.pool(array, how, bins=bins, resize=resize)
    if name is not None:
        check_keeps_features(regions.graph, name)
        regions.write(name, pooled)
    return pooled
