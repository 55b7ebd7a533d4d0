"""Features of a region's size, place and form."""

from dataclasses import dataclass

import numpy as np

from saltree._internal.types import Array
from saltree.cues.features.base import Features
from saltree.graph import Regions


@dataclass(frozen=True)
class Shape(Features):
    """A region's size, place, form, contact with the border and place in the tree.

    Reads ``area``, ``centroid``, ``bbox``, ``perimeter`` and ``border``.

    Notes
    -----
    Places and the sides of boxes are in an image that spans 0-1 on both axes, from the top left.

    ``area``
        The region's share of the image.
    ``y``
        The centroid's distance from the top.
    ``off_center_x``, ``off_center``
        Its horizontal distance from the center, and its whole distance.
    ``top``, ``bottom``
        The distances of the box's upper and lower edge from the top.
    ``side_margin``
        The lesser of the margins to the left and the right of the box.
    ``height``, ``width``
        Those of the box.
    ``elongation``
        The box's height over its width, in pixels.
    ``fill``
        The share of the box that the region covers.
    ``raggedness``
        The ratio perimeter / sqrt(area), in pixels.
    ``border_share``, ``border_contact``
        The ratios border / perimeter and border / sqrt(area), in pixels.
    ``sides``
        How many of the image's four sides the box touches.
    ``depth``
        One more than the number of ancestors.
    ``lifetime``
        The steps from the region's `birth`, or from 0 for a leaf, to its `death`, over the number
        of nodes. `Regions` defines both.
    ``share_of_parent``
        Its area over its parent's, and 1 for the root.
    ``image_aspect``
        The image's height over its width, in pixels.

    Examples
    --------
    >>> import saltree
    >>> regions = saltree.Regions(saltree.bpt(saltree.demo_photo(), 10))
    >>> float(saltree.cues.Shape().table(regions)["sides"][-1])
    4.0
    """

    names = (
        "area", "y", "off_center_x", "off_center",
        "top", "bottom", "side_margin", "height", "width",
        "elongation", "fill", "raggedness",
        "border_share", "border_contact", "sides",
        "depth", "lifetime", "share_of_parent",
        "image_aspect",
    )  # fmt: skip

    def measure(self, regions: Regions) -> dict[str, Array]:
        height, width = regions.picture.grid.shape
        area, perimeter, border = regions["area"], regions["perimeter"], regions["border"]
        y, x = regions.position.T
        box = regions["bbox"] / (height, width, height, width)
        tall, wide = (box[:, 2:] - box[:, :2]).T
        share = area / (height * width)
        return {
            "area": share,
            "y": y,
            "off_center_x": np.abs(x - 0.5),
            "off_center": np.hypot(y - 0.5, x - 0.5),
            "top": box[:, 0],
            "bottom": box[:, 2],
            "side_margin": np.minimum(box[:, 1], 1 - box[:, 3]),
            "height": tall,
            "width": wide,
            "elongation": tall * height / (wide * width),
            "fill": share / (tall * wide),
            "raggedness": perimeter / np.sqrt(area),
            "border_share": border / perimeter,
            "border_contact": border / np.sqrt(area),
            "sides": (box == (0, 0, 1, 1)).sum(axis=1),
            "depth": 1 + regions.over_ancestors(regions.parent >= 0),
            "lifetime": (regions.death - np.maximum(regions.birth, 0)) / len(regions),
            "share_of_parent": area / area[regions.parent],
            "image_aspect": np.array(height / width),
        }
