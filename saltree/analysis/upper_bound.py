"""The nodes that best match a true mask."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from saltree.graph import Hierarchy, Regions
from saltree.graph.operations.truth import true_shares
from saltree.image.masks import Mask, MaskLike, MaskValues
from saltree.metrics.thresholds import ratio


@dataclass(frozen=True)
class UpperBound:
    """The best intersection over union with a true mask: of any node, and of any set of leaves.

    Parameters
    ----------
    node : int
        The node that matches best.
    node_iou : float
        Its intersection over union.
    leaves : list of int
        The leaves whose union matches best.
    leaves_iou : float
        The intersection over union of that union.

    Examples
    --------
    >>> import saltree
    >>> square = np.pad(np.ones((8, 8), bool), 8)
    >>> upper_bound(saltree.bpt(square, 2), square).leaves_iou
    1.0
    """

    node: int
    node_iou: float
    leaves: list[int] = field(repr=False)
    leaves_iou: float


def upper_bound(
    h: Hierarchy | Regions,
    mask: MaskLike,
    *,
    object_values: MaskValues = None,
    ignore_values: MaskValues = None,
) -> UpperBound:
    """Find how well a hierarchy could match a true mask, whatever the scores.

    Parameters
    ----------
    h : Hierarchy or Regions
        A merge tree or a pyramid. It needs no scores.
    mask : path, PIL image, array or Mask
        The true mask, of any kind that `saltree.metrics.Mask.read` takes.
    object_values, ignore_values : int or iterable of int, optional
        The mask's values for the object, and for pixels in neither intersection nor union.

    Returns
    -------
    UpperBound
        The best node and the best set of leaves. For an empty mask both score 0.

    Raises
    ------
    ImageError
        If the mask cannot be read, its meaning is in doubt, or it has another size than the image.

    Examples
    --------
    >>> import saltree
    >>> square = np.pad(np.ones((8, 8), bool), 8)
    >>> upper_bound(saltree.bpt(square, 2), square).node_iou
    1.0
    """
    regions = Regions.of(h)
    truth = Mask.read(mask, object_values=object_values, ignore_values=ignore_values)
    share, counted = true_shares(regions, truth)
    area = regions["area"] * counted
    hits, total = share * area, np.count_nonzero(truth.objects)
    node_iou = ratio(hits, area + total - hits)
    # The best set is the k leaves with the highest share of the object, for some k.
    leaves = np.flatnonzero(regions.is_leaf)
    leaves = leaves[np.argsort(-share[leaves], kind="stable")]
    set_iou = ratio(hits[leaves].cumsum(), total + (area - hits)[leaves].cumsum())
    chosen = leaves[: set_iou.argmax() + 1 if total else 0]
    return UpperBound(
        int(regions.nodes[node_iou.argmax()]),
        float(node_iou.max()),
        sorted(regions.nodes[chosen].tolist()),
        float(set_iou.max()),
    )
