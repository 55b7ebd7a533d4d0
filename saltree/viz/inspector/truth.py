"""What the page shows of a true mask: its pixels, the map's scores, and the best nodes."""

from typing import Any

import numpy as np

from saltree._internal.types import Bytes
from saltree.analysis.bounds import upper_bound
from saltree.errors import HierarchyError
from saltree.graph import Regions
from saltree.graph.operations.truth import OBJECT_SHARE, true_shares
from saltree.image.masks import Mask
from saltree.metrics import score_map
from saltree.models.scoring import render
from saltree.viz.inspector.columns import attribute
from saltree.viz.inspector.pixels import page_raster

_IGNORED = 2


def truth_data(regions: Regions, truth: Mask, guide: Bytes | None) -> dict[str, Any]:
    best = upper_bound(regions.graph, truth)
    pixels = truth.objects.astype(np.uint8)
    if truth.counted is not None:
        pixels[~truth.counted] = _IGNORED
    return {
        "pixels": page_raster(pixels),
        "hasIgnored": truth.counted is not None,
        "scores": _scores(regions, truth, guide),
        "best": [
            ["Best node", [regions.row(best.node)], best.node_iou],
            ["Best leaves", list(map(regions.row, best.leaves)), best.leaves_iou],
        ],
    }


def object_shares(regions: Regions, truth: Mask) -> dict[str, Any]:
    return attribute(OBJECT_SHARE, true_shares(regions, truth)[0].tolist())


def _scores(regions: Regions, truth: Mask, guide: Bytes | None) -> list[list[Any]]:
    try:
        saliency = render(regions.graph, guide=guide)
    except HierarchyError:  # it has no map
        return []
    scores = score_map(saliency, truth, rescale=False)
    return [["MAE of the map", scores.mae], ["IoU above 0.5", scores.iou_at_half]]
