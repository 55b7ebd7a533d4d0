"""Objects as nodes: those that a map suggests, and those that best match a true mask."""

from dataclasses import dataclass, field

import numpy as np

from saltree._internal.options import check_count, check_share
from saltree._internal.types import Bools
from saltree.graph import Hierarchy, Regions
from saltree.graph.painting import working_map
from saltree.graph.truth import object_share
from saltree.image import ImageLike
from saltree.metrics import binarize, read_mask
from saltree.models.fusion import map_painting, read_saliency


@dataclass(frozen=True, eq=False)
class SalientObject:
    """A node, with its mean saliency, and its box and mask in the pixels of the input."""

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
    min_share : float
        Stop at a node whose balance is below this share of the first one's.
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
    """The best intersection over union with a true mask: of any node, and of any set of leaves."""

    node: int
    node_iou: float
    leaves: list[int] = field(repr=False)
    leaves_iou: float


def upper_bound(h: Hierarchy, mask: ImageLike) -> UpperBound:
    """Find how well a hierarchy could match a true mask, whatever the scores."""
    regions = Regions(h)
    objects = read_mask(mask)
    share, area = object_share(regions, objects), regions["area"]
    hits, total = share * area, np.count_nonzero(objects)
    node_iou = hits / (area + total - hits)
    # The best set takes leaves in order of purity, so one of these beginnings is it.
    leaves = np.flatnonzero(regions.is_leaf)
    leaves = leaves[np.argsort(-share[leaves], kind="stable")]
    set_iou = hits[leaves].cumsum() / (total + (area - hits)[leaves].cumsum())
    chosen = leaves[: set_iou.argmax() + 1 if total else 0]
    return UpperBound(
        int(regions.nodes[node_iou.argmax()]),
        float(node_iou.max()),
        sorted(regions.nodes[chosen].tolist()),
        float(set_iou.max()),
    )
