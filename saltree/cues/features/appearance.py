"""Features of a region's color and texture."""

from dataclasses import dataclass

import numpy as np

from saltree._internal.types import Array
from saltree.cues.features.base import Features
from saltree.cues.features.pixels import N_DIRECTIONS, N_STRENGTHS, gradient
from saltree.cues.features.references import EPSILON, References
from saltree.graph import Regions

_FINE_REACH, _COARSE_REACH = 1, 3
# Added to the squared gradients, so that the sharpness of a flat region is not that of its noise.
_FINE_NOISE, _COARSE_NOISE = 1, 4
_SMOOTH_STRENGTHS = 2
_LEAST_EDGE_SHARE = 0.01


@dataclass(frozen=True)
class Appearance(Features):
    """A region's color, texture and sharpness, also beside those of the image.

    Needs a merge tree. Reads ``lab``, ``area``, ``centroid``, ``bbox`` and the pixels.

    Notes
    -----
    The gradient at a working pixel is sqrt(u^2 + v^2), where u is the Lab distance between the
    pixels above and below it, and v that between those to its left and right. These lie 1 pixel
    away, and 3 for the coarse gradient.

    The color histogram has bins 12.7 wide in L, and 8 wide in a and b. The texture histogram
    takes u and v from L alone. It has 4 directions, each 45 degrees wide, times 6 strengths u + v,
    which are parted at 0.7, 1.5, 3, 6 and 12. Both histograms sum to 1.

    ``light``, ``red``, ``yellow``
        L, a and b of the mean color.
    ``chroma``, ``hue``
        The length of its (a, b), and the angle atan2(b, a).
    ``gradient``, ``peak_gradient``, ``coarse_gradient``
        The mean and the maximum of the gradient, and the mean of the coarse one.
    ``sharpness``
        The ratio (mean of gradient^2 + 1) / (mean of coarse gradient^2 + 4).
    ``smoothness``
        The share of pixels with a strength of 1.5 or less.
    ``light_over_image``, ``red_over_image``, ``yellow_over_image``, ``chroma_over_image``
        That feature minus its mean by area over the leaves, or over the cut of 200 regions if
        there are more.
    ``gradient_over_image``, ``peak_gradient_over_image``
        The same.
    ``sharpness_over_image``, ``smoothness_over_image``
        The same.
    ``image_chroma``, ``image_gradient``, ``image_sharpness``
        That feature of the root.
    ``light_variance``
        The variance of L over the pixels.
    ``color_purity``
        The sum of the squares of the color histogram.
    ``upright_edges``, ``level_edges``
        The ratio (e + 0.01) / (E + 0.04). E is the share of pixels with a strength above 1.5, and
        e the share that also lies on a vertical edge, or on a horizontal one.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 10)
    >>> saltree.score(h, saltree.cues.Appearance()).shape
    (19, 25)
    """

    names = (
        "light", "red", "yellow", "chroma",
        "gradient", "peak_gradient", "sharpness", "smoothness",
        "light_over_image", "red_over_image", "yellow_over_image", "chroma_over_image",
        "gradient_over_image", "peak_gradient_over_image",
        "sharpness_over_image", "smoothness_over_image",
        "image_chroma", "image_gradient", "image_sharpness",
        "hue", "light_variance", "color_purity",
        "coarse_gradient", "upright_edges", "level_edges",
    )  # fmt: skip

    def measure(self, regions: Regions) -> dict[str, Array]:
        references, (light, red, yellow) = References.of(regions), regions["lab"].T
        fine, coarse = gradient(regions, _FINE_REACH), gradient(regions, _COARSE_REACH)
        textures = references.textures.reshape(-1, N_STRENGTHS, N_DIRECTIONS)
        edges = textures[:, _SMOOTH_STRENGTHS:].sum(axis=1) + _LEAST_EDGE_SHARE
        own = {
            "light": light,
            "red": red,
            "yellow": yellow,
            "chroma": np.hypot(red, yellow),
            "gradient": regions.pool(fine),
            "peak_gradient": regions.pool(fine, "max"),
            "sharpness": (regions.pool(fine**2) + _FINE_NOISE)
            / (regions.pool(coarse**2) + _COARSE_NOISE),
            "smoothness": textures[:, :_SMOOTH_STRENGTHS].sum(axis=(1, 2)),
        }
        return (
            own
            | {f"{name}_over_image": own[name] - references.image_mean(own[name]) for name in own}
            | {f"image_{name}": own[name][-1] for name in ("chroma", "gradient", "sharpness")}
            | {
                "hue": np.arctan2(yellow, red),
                "light_variance": regions.pool(regions.picture.planes[0], "variance"),
                "color_purity": np.square(references.colors).sum(axis=1),
                "coarse_gradient": regions.pool(coarse),
                "upright_edges": edges[:, 0] / (edges.sum(axis=1) + EPSILON),
                "level_edges": edges[:, 1] / (edges.sum(axis=1) + EPSILON),
            }
        )
