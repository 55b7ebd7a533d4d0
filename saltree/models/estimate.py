"""How right a map is, by its own account."""

import numpy as np

from saltree.graph import Hierarchy, Regions
from saltree.graph.operations.paint import working_map
from saltree.graph.schema import EXPECTED_IOU, FUSION, PROBABILITY, PYRAMID, SALIENCY
from saltree.graph.values import node_values

#: Of the maps of `compact` with an estimate below this, over half have an IoU below 0.5.
_LEAST_SURE = 0.8


def note_estimate(regions: Regions) -> None:
    """Record the IoU to expect of the map above 0.5, if each value is the chance of the object.

    That is the expected intersection with the object over the expected union, and 0 for no mask.
    """
    saliency = node_values(regions, SALIENCY)
    if regions.structure == PYRAMID:
        chance = working_map(regions, saliency, "mean").ravel()
        area = np.ones_like(chance)
    else:
        chance, area = saliency[regions.is_leaf], regions["area"][regions.is_leaf]
    is_marked, expected = chance > 0.5, area * chance.clip(0, 1)
    union = area[is_marked].sum() + expected[~is_marked].sum()
    regions.graph.graph[EXPECTED_IOU] = float(expected[is_marked].sum() / union) if union else 0.0


def is_unsure(h: Hierarchy) -> bool:
    """Tell whether the estimate is low, in a map of probabilities that nothing has stretched."""
    fusion = h.graph.get(FUSION, {})
    has_chances = fusion.get("scores") == PROBABILITY and not fusion["settings"].get("stretch")
    return bool(has_chances and h.graph[EXPECTED_IOU] < _LEAST_SURE)
