"""The same hierarchy with the tones of its picture stretched."""

from dataclasses import replace

import numpy as np

from saltree.graph.adjacency import color_weights, has_contours
from saltree.graph.regions import Regions
from saltree.image.exposure import Exposure, used_range

# Below this, a weight has lost too many digits to tell whether it was edited.
_LEAST_WEIGHT = 1e-200


def exposed(regions: Regions) -> Regions:
    """Read a copy of a hierarchy with stretched tones, unless its builder has seen to that.

    ``lab``, and the weights that follow from it, change by as much as the pixels do, so a user's
    edits of them still count. All other attributes stay as they are.
    """
    if regions.picture.exposure is not None:
        return regions
    return regions.cached((exposed,), lambda: _stretched(regions)) or regions


def _stretched(regions: Regions) -> Regions | None:
    old = regions.picture
    exposure = used_range(old.rgb).stretch
    if exposure == Exposure():
        return None
    new, h = replace(old, rgb=exposure.apply(old.rgb), exposure=exposure), regions.graph.copy()
    h.graph["picture"] = new
    copy, before = Regions(h), regions["lab"]
    after = before + regions.pool(new.lab - old.lab)
    copy.write("lab", after)
    if len(edges := copy.adjacency) and not has_contours(copy):
        was, now = (color_weights(lab, edges.first, edges.second) for lab in (before, after))
        edits = np.divide(edges["weight"], was, np.ones(len(was)), where=was > _LEAST_WEIGHT)
        # The edit of a weight that was nearly 0 must not grow without bound.
        edges.write("weight", np.minimum(now * edits, np.maximum(edges["weight"], 1)))
    return copy
