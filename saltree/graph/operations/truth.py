"""A true mask, or true labels, on the nodes of a hierarchy."""

import numpy as np

from saltree._internal.types import Floats
from saltree.graph.regions import Regions
from saltree.graph.schema import COUNTED_SHARE, LABEL_NAMES, OBJECT_SHARE, TRUE_LABEL
from saltree.image.masks import LabelImage, Mask, MaskLike
from saltree.image.masks.mask import check_fits

#: What a true mask writes on nodes. None of it may become a feature.
TRUTH_ATTRIBUTES = (OBJECT_SHARE, COUNTED_SHARE, TRUE_LABEL)


def true_shares(regions: Regions, mask: MaskLike) -> tuple[Floats, Floats]:
    """Return each region's object share and counted share. Both are 0 if it is wholly ignored."""
    truth = Mask.read(mask)
    check_fits(truth.objects.shape, regions.picture.grid.shape)
    objects = regions.pool(truth.objects)
    if truth.counted is None:
        return objects, np.ones(len(regions))
    counted = regions.pool(truth.counted)
    return objects / np.where(counted > 0, counted, 1), counted


def write_truth(regions: Regions, mask: MaskLike) -> None:
    """Store each region's object share in the graph, and its counted share if any is below 1."""
    _replace_truth(regions, OBJECT_SHARE, *true_shares(regions, mask))


def write_labels(regions: Regions, labels: LabelImage) -> None:
    """Store each region's most frequent label, and the share of its pixels that have a label."""
    check_fits(labels.values.shape, regions.picture.grid.shape)
    counted = regions.pool(labels.values >= 0)
    _replace_truth(regions, TRUE_LABEL, regions.pool(labels.values, "majority"), counted)
    if labels.names:
        regions.graph.graph[LABEL_NAMES] = dict(labels.names)


def _replace_truth(regions: Regions, name: str, values: Floats, counted: Floats) -> None:
    regions.erase(TRUTH_ATTRIBUTES)
    regions.graph.graph.pop(LABEL_NAMES, None)
    regions.write(name, values)
    if (counted < 1).any():
        regions.write(COUNTED_SHARE, counted)


def stored_shares(regions: Regions) -> tuple[Floats, Floats]:
    """Return the two shares that `write_truth` stored."""
    has_ignored = COUNTED_SHARE in regions.data[0]
    return regions[OBJECT_SHARE], regions[COUNTED_SHARE] if has_ignored else np.ones(len(regions))
