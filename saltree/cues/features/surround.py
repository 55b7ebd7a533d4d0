"""Features of a region against the rest of the image."""

from dataclasses import dataclass

import numpy as np

from saltree._internal.options import check_number
from saltree._internal.types import Array
from saltree.cues.features.base import Features
from saltree.cues.features.references import EPSILON, References, weighted_mean
from saltree.cues.transforms import check_list_field
from saltree.graph import Regions

_FARTHEST_COLOR = 200


@dataclass(frozen=True)
class RangeContrast(Features):
    """How unlike its surround a region is in color and texture, near and far.

    Needs a merge tree. Reads ``lab``, ``area``, ``centroid``, ``bbox`` and the pixels.

    Parameters
    ----------
    radii : sequence of float
        The reaches of the surround, in an image that spans 0-1. Each gives three features.

    Notes
    -----
    Each feature is a mean over the references: the leaves, or the cut of 200 regions if there are
    more. A reference weighs its area times exp(-r^2 / radius^2), where r is the distance between
    the centroids. The overlap of two of `Appearance`'s histograms p and q is sum(sqrt(p q)). The
    names below are those for the default radii.

    ``mean_0.12``, ``mean_0.3``, ``mean_1``
        The Lab distance between the mean colors.
    ``color_0.12``, ``color_0.3``, ``color_1``
        One minus the overlap of the color histograms.
    ``texture_0.12``, ``texture_0.3``, ``texture_1``
        One minus the fourth power of the overlap of the texture histograms.
    ``lighter``, ``redder``, ``yellower``
        The region's L, a and b minus the reference's, at the first radius.

    Examples
    --------
    >>> from saltree.cues import RangeContrast
    >>> RangeContrast(radii=[0.5]).names
    ('mean_0.5', 'color_0.5', 'texture_0.5', 'lighter', 'redder', 'yellower')
    """

    radii: tuple[float, ...] = (0.12, 0.3, 1.0)

    def __post_init__(self) -> None:
        check_list_field(self, "radii", check_number, "{:g}".format)

    @property
    def names(self) -> tuple[str, ...]:
        kinds = ("mean", "color", "texture")
        contrasts = (f"{kind}_{radius:g}" for radius in self.radii for kind in kinds)
        return (*contrasts, "lighter", "redder", "yellower")

    def measure(self, regions: Regions) -> dict[str, Array]:
        references = References.of(regions)
        table: dict[str, Array] = {}
        differences = {
            "mean": references.color_distance,
            "color": 1 - references.likeness["color"],
            "texture": 1 - references.likeness["texture"],
        }
        for radius in self.radii:
            weights = references.nearness(radius)
            total = weights.sum(axis=1)
            for name, difference in differences.items():
                table[f"{name}_{radius:g}"] = np.einsum("ij,ij->i", weights, difference) / total
        lab = regions["lab"]
        around = weighted_mean(references.nearness(self.radii[0]), lab[references.rows])
        lighter, redder, yellower = (lab - around).T
        return table | {"lighter": lighter, "redder": redder, "yellower": yellower}


@dataclass(frozen=True)
class BorderLikeness(Features):
    """How alike a region is to those along each side of the image.

    Needs a merge tree. Reads ``border``, ``bbox``, ``lab``, ``area``, ``centroid`` and the pixels.

    Notes
    -----
    A region is compared with the references: the leaves, or the cut of 200 regions if there are
    more. In the mean over a side, a reference that touches it weighs 1 + border / n, where n is the
    number of sides that it touches. The overlap of two of `Appearance`'s histograms p and q is
    sum(sqrt(p q)).

    ``mean_top``, ``mean_bottom``
        The mean over that side of the Lab distance between mean colors. Here alike is low.
    ``color_top``, ``color_bottom``
        That of the overlap of the color histograms.
    ``texture_top``, ``texture_bottom``
        That of the fourth power of the overlap of the texture histograms.
    ``mean_lesser_side``, ``color_lesser_side``, ``texture_lesser_side``
        The lesser of the same for the left and the right side.
    ``mean_greater_side``, ``color_greater_side``, ``texture_greater_side``
        The greater of those two.
    ``mean_all``, ``color_all``, ``texture_all``
        The mean of the four sides.
    ``nearest_mean``
        The least Lab distance to a reference on any side, and at most 200.
    ``nearest_color``
        The greatest overlap of the color histogram with that of such a reference.
    ``color_odds``
        The mean over the region's pixels of B / (B + I) at the bin of their color. B is the mean of
        the four sides' color histograms, and I is the image's.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 10)
    >>> saltree.score(h, saltree.cues.BorderLikeness()).shape
    (19, 18)
    """

    names = (
        "mean_top", "mean_bottom", "mean_lesser_side", "mean_greater_side", "mean_all",
        "color_top", "color_bottom", "color_lesser_side", "color_greater_side", "color_all",
        "texture_top", "texture_bottom", "texture_lesser_side", "texture_greater_side",
        "texture_all",
        "nearest_mean", "nearest_color", "color_odds",
    )  # fmt: skip

    def measure(self, regions: Regions) -> dict[str, Array]:
        references = References.of(regions)
        touches, colors = references.touches, references.colors
        table: dict[str, Array] = {}
        # A subtree may touch no border, so each region on its frame counts for a little.
        length = regions["border"][references.rows] / np.maximum(touches.sum(axis=1), 1) + 1
        by_side = touches * length[:, None]
        by_side = (by_side / (by_side.sum(axis=0) + EPSILON)).astype(np.float32)
        for name, values in (references.likeness | {"mean": references.color_distance}).items():
            top, left, bottom, right = sides = (values @ by_side).T
            table |= {
                f"{name}_top": top,
                f"{name}_bottom": bottom,
                f"{name}_lesser_side": np.minimum(left, right),
                f"{name}_greater_side": np.maximum(left, right),
                f"{name}_all": sides.sum(axis=0) / len(sides),
            }
        on_border = touches.any(axis=1)
        distances = references.color_distance[:, on_border]
        border_colors = by_side.mean(axis=1) @ colors[references.rows]
        return table | {
            "nearest_mean": distances.min(axis=1, initial=_FARTHEST_COLOR),
            "nearest_color": references.likeness["color"][:, on_border].max(axis=1, initial=0),
            "color_odds": colors @ (border_colors / (border_colors + colors[-1] + EPSILON)),
        }


@dataclass(frozen=True)
class ColorSpread(Features):
    """How much of the image is like a region, and where that lies.

    Needs a merge tree. Reads ``lab``, ``area``, ``centroid``, ``bbox`` and the pixels.

    Notes
    -----
    A region is compared with the references: the leaves, or the cut of 200 regions if there are
    more. Each weighs its share of the image times a likeness, of which there are four. The one
    named mean is exp(-d^2 / 15^2) of the Lab distance d between mean colors. Color is the overlap
    sum(sqrt(p q)) of `Appearance`'s color histograms p and q. Texture is the fourth power of the
    same for its texture histograms, and both is the product of color and texture.

    Places (y, x) are measured from the center of an image that spans 0-1. A reference lies at its
    centroid, and has on each axis a variance of its own: its box's side^2 / 12.

    ``mean_amount``, ``color_amount``, ``texture_amount``, ``both_amount``
        The sum of the weights.
    ``mean_height``, ``color_height``, ``texture_height``, ``both_height``
        The weighted variance of y.
    ``mean_width``, ``color_width``, ``texture_width``, ``both_width``
        The weighted variance of x.
    ``mean_off_center``, ``color_off_center``, ``texture_off_center``, ``both_off_center``
        The weighted mean of y^2 + x^2.
    ``mean_y``, ``color_y``, ``texture_y``, ``both_y``
        The weighted mean of y.
    ``pixel_off_center``, ``pixel_width``
        The mean over the region's pixels of that measure for the bin of their color. There a
        reference weighs its area times its share of pixels in that bin.
    ``pixel_rarity``
        The mean over the region's pixels of -log of that bin's share of the image.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 10)
    >>> saltree.score(h, saltree.cues.ColorSpread()).shape
    (19, 23)
    """

    names = (
        "mean_amount", "mean_height", "mean_width", "mean_off_center", "mean_y",
        "color_amount", "color_height", "color_width", "color_off_center", "color_y",
        "texture_amount", "texture_height", "texture_width", "texture_off_center", "texture_y",
        "both_amount", "both_height", "both_width", "both_off_center", "both_y",
        "pixel_off_center", "pixel_width", "pixel_rarity",
    )  # fmt: skip

    def measure(self, regions: Regions) -> dict[str, Array]:
        references = References.of(regions)
        area, colors = references.area, references.colors
        table: dict[str, Array] = {}
        box = regions["bbox"][references.rows] / np.tile(regions.picture.grid.shape, 2)
        offset = references.position - 0.5
        own_variance = (box[:, 2:] - box[:, :2]) ** 2 / 12  # that of a uniform distribution
        moments = np.hstack([offset, offset**2 + own_variance])
        kinds = {name: each * area.astype(np.float32) for name, each in references.likeness.items()}
        kinds["both"] = kinds["color"] * references.likeness["texture"]
        for name, weights in kinds.items():
            y, x, yy, xx = weighted_mean(weights, moments).T
            table |= {
                f"{name}_amount": weights.sum(axis=1),
                f"{name}_height": yy - y**2,
                f"{name}_width": xx - x**2,
                f"{name}_off_center": yy + xx,
                f"{name}_y": y,
            }
        _, x, yy, xx = weighted_mean(colors[references.rows].T * area, moments).T
        return table | {
            "pixel_off_center": colors @ (yy + xx),
            "pixel_width": colors @ (xx - x**2),
            "pixel_rarity": colors @ -np.log(colors[-1] + EPSILON),
        }
