"""The subject's own colors, in pixels that it shares with the background."""

import numpy as np

from saltree._internal.jit import frozen, in_place_kernel
from saltree._internal.types import Bools, Bytes, Floats
from saltree.matting.band import grown
from saltree.matting.evidence import sides
from saltree.matting.moments import gather, interpolate, spread
from saltree.matting.view import View

_CELL = 2
#: How much a pixel counts in the mean color of its side.
_PURE, _NEARLY_PURE, _MIXED = np.float32(1e3), np.float32(3), np.float32(0.01)
#: A pixel that is this transparent loses all of the background's hue that its alpha leaves.
_FULLY_CLEANED = 0.05


def remove_background(rgba: Bytes, rgb: Bytes, opacity: Bytes) -> None:
    """Give the pixels of `rgba` along the edge the colors of the subject alone.

    With the mean colors F and B of the subject and the background nearby, a pixel I of alpha a
    becomes F + a (I - a F - (1 - a) B), as in Forte's "Approximate fast foreground colour
    estimation", 2021. What is then left of B's hue is taken for an error of alpha, and removed,
    also from the opaque pixels along the edge.
    """
    view = View.around(opacity, 1)
    if view is None:
        return
    alpha = view.shrink(opacity) * np.float32(1 / 255)
    colors = view.shrink(rgb) * np.float32(1 / 255) - np.float32(0.5)
    weights = _MIXED * sides(alpha)
    for side, other in enumerate((1 - alpha, alpha)):
        # The first opaque pixels may still be tinted, so those beyond them count far more.
        weights[..., side] += _PURE * ~grown(other > 0, 2) + _NEARLY_PURE * (other < 0.02)
    moments = spread(gather(colors, weights, _CELL))[0]
    means = 255 * (moments[..., 1:4] / moments[..., :1] + np.float32(0.5))
    is_on_edge = grown(alpha < 0.5, 2)
    corner = view.rows.start, view.columns.start
    means = means.reshape(*means.shape[:2], 6)
    scratch = np.empty(6, np.float32), np.empty(3, np.float32)
    _unmix(means, is_on_edge, view.step, *corner, frozen(opacity), rgba, *scratch)


@in_place_kernel
def _unmix(
    means: Floats,
    is_on_edge: Bools,
    step: int,
    top: int,
    left: int,
    opacity: Bytes,
    rgba: Bytes,
    near: Floats,
    own: Floats,
) -> None:
    for y in range(top, min(top + step * len(is_on_edge), len(rgba))):
        edges = is_on_edge[(y - top) // step]
        for column in range(len(edges)):
            for x in range(left + column * step, min(left + (column + 1) * step, rgba.shape[1])):
                if opacity[y, x] == 0 or (opacity[y, x] == 255 and not edges[column]):
                    continue
                if rgba[y, x, 3] < 255:  # transparent in the picture itself, and so not mixed
                    continue
                interpolate(means, _CELL * step, y - top, x - left, near)
                lighter = (near[3] + near[4] + near[5] - near[0] - near[1] - near[2]) / 3
                # Sides that differ mostly in brightness would turn a slight hue into a bright rim.
                alpha, along, apart = opacity[y, x] / 255, 0.0, 100.0 + lighter * lighter
                for k in range(3):
                    toward = near[3 + k] - near[k]
                    own[k] = alpha * (rgba[y, x, k] - near[k] - (1 - alpha) * toward)
                    hue = toward - lighter  # brightness is the subject's own texture
                    along, apart = along + own[k] * hue, apart + hue * hue
                tint = along / apart * min(1, (1 - alpha) / _FULLY_CLEANED)
                if edges[column]:  # at most half of an opaque pixel is taken for background
                    tint += max(0, min(along / apart, 0.5) - max(tint, 0))
                for k in range(3):
                    color = near[k] + own[k] - tint * (near[3 + k] - near[k])
                    rgba[y, x, k] = min(max(color + 0.5, 0), 255)
