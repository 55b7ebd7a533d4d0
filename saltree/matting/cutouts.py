"""A picture without its background."""

from __future__ import annotations

import numpy as np

from saltree._internal.arrays import grown
from saltree._internal.jit import frozen, in_place_kernel
from saltree._internal.options import check_flag
from saltree._internal.types import Bools, Bytes, Floats
from saltree.image import ImageLike, Picture, to_bytes
from saltree.image.masks import MaskLike, read_map_or_mask
from saltree.image.samples import bands
from saltree.matting.alpha import estimate_alpha
from saltree.matting.evidence import sides
from saltree.matting.moments import gather, interpolate, spread
from saltree.matting.subject import read_subject
from saltree.matting.view import View

_CELL = 2
#: How much a pixel counts in the mean color of its side.
_PURE, _NEARLY_PURE, _MIXED = np.float32(1e3), np.float32(3), np.float32(0.01)
#: A pixel that is this transparent loses all of the background's hue that its alpha leaves.
_FULLY_CLEANED = 0.05


def cutout(
    image: ImageLike,
    mask: MaskLike,
    *,
    refine: bool | None = None,
    transparency: bool | None = None,
) -> Bytes:
    """Cut the subject out of a picture, with soft edges that hold nothing of the background.

    Parameters
    ----------
    image : path, bytes, binary file, PIL image or array
        Whatever `read_image` takes. Its own alpha is multiplied by the new one, but with a map,
        a picture that is already cut out keeps all that is visible. A 16-bit picture whose tones
        fit in 8, 10, 12 or 14 bits is read at the least such depth.
    mask : array, path, PIL image or Mask
        A map of floats in 0-1, uint8 or uint16, whose `matte` becomes the alpha. Or a mask of
        bools, or of 0 and one other whole number, which cuts exactly.
    refine : bool, optional
        True also mattes a mask. False takes a map for the alpha as it is, which suits a finished
        matte.
    transparency : bool, optional
        Whether the last of two or four channels is alpha. By default its values decide.

    Returns
    -------
    ndarray of uint8, H x W x 4
        RGBA, not premultiplied. Soft pixels, and the first opaque ones beside them, get the color
        of the subject alone. Those of alpha 0 are black, and all others stay as they are.

    Raises
    ------
    ImageError
        If the sizes differ, or the values are neither a map nor a mask, as labels and colors are.
    OptionError
        If `refine` is no bool.

    References
    ----------
    M. Forte, "Approximate fast foreground colour estimation", 2021.

    Examples
    --------
    >>> import numpy as np, saltree
    >>> red_on_blue = np.array([[[1, 0, 0], [0.6, 0, 0.4], [0, 0, 1]]])
    >>> saltree.cutout(red_on_blue, np.array([[1, 0.6, 0]]), refine=False).tolist()
    [[[255, 0, 0, 255], [255, 0, 0, 153], [0, 0, 0, 0]]]
    """
    check_flag("refine", refine, optional=True)
    picture = Picture.read(image, transparency=transparency)
    if refine is False:  # a finished matte, which applies to any picture
        values, is_hard = read_map_or_mask(mask, picture.shape[:2])
    else:
        values, kind = read_subject(picture, mask)
        is_hard = kind == "visible" or (kind == "mask" and not refine)
    if is_hard:
        return _confine(picture.rgba(), values.pixels)
    return soft_cutout(picture, values.pixels, refine=refine is not False)


def soft_cutout(picture: Picture, opacity: Bytes, *, refine: bool = True) -> Bytes:
    """Cut by the matte of a map in 8 bits, or without `refine` by the map itself."""
    rgb = picture.exposed(picture.depth)
    if refine:
        opacity = to_bytes(estimate_alpha(rgb, opacity))
    rgba = picture.rgba()
    _remove_background(rgba, rgb, opacity)
    return _confine(rgba, opacity)


def _confine(rgba: Bytes, opacity: Bytes) -> Bytes:
    """Multiply the alpha of a picture in place."""
    for rows in bands(opacity.shape):
        band = rgba[rows]
        band[..., 3] = (band[..., 3] * opacity[rows].astype(np.uint16) + 127) // 255
        # Alpha alone would leave the removed background in the file for anyone to recover.
        band.view(np.uint32)[..., 0] *= band[..., 3] > 0
    return rgba


def _remove_background(rgba: Bytes, rgb: Bytes, opacity: Bytes) -> None:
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
