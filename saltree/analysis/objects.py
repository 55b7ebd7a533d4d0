"""Objects as nodes: those that a map suggests, and those that best match a true mask."""

from dataclasses import dataclass, field

import numpy as np

from saltree._internal.options import check_count, check_share
from saltree._internal.types import Bools
from saltree.graph import Hierarchy, Regions
from saltree.graph.painting import map_painting, working_map
from saltree.graph.truth import true_shares
from saltree.image.masks import Mask, MaskLike, MaskValues
from saltree.metrics import binarize
from saltree.metrics.confusion import ratio
from saltree.models.scoring import read_saliency


@dataclass(frozen=True, eq=False)
class SalientObject:
    """A node that `top_objects` found.

    Parameters
    ----------
    node : int
        Its id in the graph.
    score : float
        The mean of the map over its pixels.
    bbox : tuple of int
        Its top, left, bottom and right in the pixels of the input. The last two lie outside it.
    mask : H x W array of bool
        Its pixels, at the size of the input.

    Examples
    --------
    >>> import saltree
    >>> square = np.pad(np.ones((8, 8), bool), 8)
    >>> _, h = saltree.saliency(square, "soh", return_graph=True)
    >>> top_objects(h)[0].bbox
    (8, 8, 16, 16)
    """

    node: int
    score: float
    bbox: tuple[int, int, int, int]
    mask: Bools = field(repr=False)


def top_objects(h: Hierarchy, n: int = 5, *, min_share: float = 0.05) -> list[SalientObject]:
    """Return up to `n` disjoint nodes that cover the salient pixels of a scored graph.

    Pixels above the map's Otsu threshold count for a node, and the others against it. The node
    with the best balance is taken first, then the best that does not overlap it, and so on.

    Parameters
    ----------
    h : Hierarchy
        A graph whose nodes have ``saliency``.
    n : int
        The most nodes to return.
    min_share : float
        Stop at a node whose balance is below this share of the first one's.

    Returns
    -------
    list of SalientObject
        The best first. It is empty if nothing stands out.

    Raises
    ------
    HierarchyError
        If the graph is not scored.
    OptionError
        If an option is out of range.

    Examples
    --------
    >>> import saltree
    >>> square = np.pad(np.ones((8, 8), bool), 8)
    >>> _, h = saltree.saliency(square, "soh", return_graph=True)
    >>> [int(found.mask.sum()) for found in top_objects(h)]
    [64]
    """
    check_count("n", n)
    check_share("min_share", min_share)
    regions = Regions(h)
    saliency = working_map(regions, read_saliency(regions), map_painting(regions.structure))
    salient = binarize(saliency / max(1, saliency.max()))
    balance = (2 * regions.pool(salient) - 1) * regions["area"]
    scores, least = regions.pool(saliency), min_share * balance.max()
    taken = np.zeros(saliency.size, bool)
    found: list[SalientObject] = []
    for row in np.argsort(-balance, kind="stable").tolist():
        if len(found) == n or balance[row] <= 0 or balance[row] < least:
            break
        pixels = regions.pixel_indices(row)
        if not taken[pixels].any():
            taken[pixels] = True
            node, box = int(regions.nodes[row]), regions.data[row]["bbox"]
            found.append(SalientObject(node, float(scores[row]), box, regions.mask(row)))
    return found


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
    h: Hierarchy,
    mask: MaskLike,
    *,
    object_values: MaskValues = None,
    ignore_values: MaskValues = None,
) -> UpperBound:
    """Find how well a hierarchy could match a true mask, whatever the scores.

    Parameters
    ----------
    h : Hierarchy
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
    regions = Regions(h)
    truth = Mask.read(mask, object_values=object_values, ignore_values=ignore_values)
    share, counted = true_shares(regions, truth)
    area = regions["area"] * counted
    hits, total = share * area, np.count_nonzero(truth.objects)
    node_iou = ratio(hits, area + total - hits)
    # The best set takes leaves in order of purity, so one of these beginnings is it.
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
