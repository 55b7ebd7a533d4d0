"""Features from paths to the image border."""

from dataclasses import dataclass

import numpy as np

from saltree._internal.jit import kernel
from saltree._internal.types import Array, Floats
from saltree.cues.features.base import Features
from saltree.cues.features.references import EPSILON, UNREACHABLE, ReferenceGraph, floored_exp
from saltree.graph import Regions

_SPAN_REACHES = (10, 30)
# Barriers are measured from inside a thin frame, of at most one part in so many of the picture.
_FRAME_PARTS = 50


@dataclass(frozen=True)
class BoundaryConnectivity(Features):
    """How easily the image border is reached from a region, and how strong its outline is.

    Needs a merge tree. Reads the adjacency edges, ``area``, ``centroid``, ``border``, ``bbox``,
    ``lab`` and the pixels.

    Notes
    -----
    All but the barriers are measured on the references: the leaves, or the cut of 200 regions if
    there are more. A larger region takes their mean by area, and a smaller one the value of the
    reference that holds it. Two adjacent references have a boundary of length l, the Lab distance
    d between their mean colors, and the mean g along that boundary of `Appearance`'s gradient.

    The geodesic distance D is the least sum of steps on a path, and at most 1000. A step costs
    max(d - 3, 0.1) for the features of color, and g^2 / 30 + 0.1 for those of contour.

    A random walk crosses a boundary with the weight w = sqrt(l / longest l) exp(-(d + g) / 10),
    or stops with the weight 0.02 sum(w) + 0.00001.

    ``color_to_top``, ``color_to_bottom``, ``contour_to_top``, ``contour_to_bottom``
        The least D to a reference on that side of the image.
    ``color_to_nearer_side``, ``contour_to_nearer_side``
        The lesser of the same for the left and the right side.
    ``color_to_farther_side``, ``contour_to_farther_side``
        The greater of those two.
    ``color_to_border``, ``contour_to_border``
        The least for the top, the left and the right. The bottom does not count.
    ``color_span_10``, ``color_span_30``, ``contour_span_10``, ``contour_span_30``
        The sum over references of exp(-D^2 / s^2) times their share of the image, for s = 10, 30.
    ``color_contact_10``, ``color_contact_30``, ``contour_contact_10``, ``contour_contact_30``
        The sum of exp(-D^2 / s^2) times their ``border``, over the root of the span in pixels.
    ``walk_to_bottom``
        The probability that the walk stops at a reference on the bottom.
    ``walk_to_border``
        The sum of the same for the top, the left and the right.
    ``walk_off_center``
        The expected squared distance from where it stops to the center, in an image that spans 0-1.
    ``outline_contour``, ``outline_contrast``
        The mean of g, and of d, over a reference's boundaries, weighted by l.
    ``light_barrier``
        The mean over the region's pixels of the least range of L on a path to the frame, as three
        raster scans find it. The frame is 1 + n // 50 pixels wide, for a shorter side of n.
    ``chroma_barrier``
        The sum of the same for a and for b.

    References
    ----------
    W. Zhu, S. Liang, Y. Wei and J. Sun, "Saliency optimization from robust background detection",
    CVPR 2014, for span and contact.

    Examples
    --------
    >>> import saltree
    >>> regions = saltree.Regions(saltree.bpt(saltree.demo_photo(), 10))
    >>> saltree.cues.BoundaryConnectivity().table(regions)["color_to_border"].shape
    (19,)
    """

    names = (
        "color_to_top", "color_to_bottom",
        "color_to_nearer_side", "color_to_farther_side", "color_to_border",
        "color_span_10", "color_contact_10", "color_span_30", "color_contact_30",
        "contour_to_top", "contour_to_bottom",
        "contour_to_nearer_side", "contour_to_farther_side", "contour_to_border",
        "contour_span_10", "contour_contact_10", "contour_span_30", "contour_contact_30",
        "walk_to_bottom", "walk_to_border", "walk_off_center",
        "outline_contour", "outline_contrast",
        "light_barrier", "chroma_barrier",
    )  # fmt: skip

    def measure(self, regions: Regions) -> dict[str, Array]:
        graph = ReferenceGraph.of(regions)
        references = graph.references
        table: dict[str, Array] = {}
        border = regions["border"][references.rows] / np.sqrt(regions["area"][-1])
        for name, distance in graph.geodesics.items():
            top, left, bottom, right = (
                distance[:, side].min(axis=1, initial=UNREACHABLE) for side in references.touches.T
            )
            table |= {
                f"{name}_to_top": top,
                f"{name}_to_bottom": bottom,
                f"{name}_to_nearer_side": np.minimum(left, right),
                f"{name}_to_farther_side": np.maximum(left, right),
                f"{name}_to_border": np.minimum(top, np.minimum(left, right)),
            }
            for reach in _SPAN_REACHES:
                joined = floored_exp(-np.square(distance / reach))
                span = joined @ references.area
                table |= {
                    f"{name}_span_{reach}": span,
                    f"{name}_contact_{reach}": joined @ border / np.sqrt(span),
                }
        top, left, bottom, right = (graph.walk_ends @ references.touches).T
        outline = graph.length.sum(axis=1) + EPSILON
        table |= {
            "walk_to_bottom": bottom,
            "walk_to_border": top + left + right,
            "walk_off_center": graph.walk_ends @ np.square(references.position - 0.5).sum(axis=1),
            "outline_contour": (graph.length * graph.contour).sum(axis=1) / outline,
            "outline_contrast": (graph.length * graph.color_distance).sum(axis=1) / outline,
        }
        inset = 1 + min(regions.picture.grid.working_shape) // _FRAME_PARTS
        light, red, yellow = (barrier_distance(plane, inset) for plane in regions.picture.planes)
        return references.lift(table) | {
            "light_barrier": regions.pool(light),
            "chroma_barrier": regions.pool(red + yellow),
        }


@kernel
def barrier_distance(plane: Floats, inset: int) -> Floats:
    """Return about the least range of values on a path to the frame (Zhang et al. 2015)."""
    height, width = plane.shape
    distance, high, low = np.zeros((height, width)), plane.copy(), plane.copy()
    for y in range(inset, height - inset):
        for x in range(inset, width - inset):
            distance[y, x] = np.inf
    for step in (1, -1, 1):  # raster scans, down and up in turn
        for row in range(inset, height - inset):
            y = row if step > 0 else height - 1 - row
            for column in range(inset, width - inset):
                x = column if step > 0 else width - 1 - column
                for v, u in ((y - step, x), (y, x - step)):
                    top, bottom = max(high[v, u], plane[y, x]), min(low[v, u], plane[y, x])
                    if top - bottom < distance[y, x]:
                        distance[y, x], high[y, x], low[y, x] = top - bottom, top, bottom
    return distance
