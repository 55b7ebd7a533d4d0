"""A picture without its background."""

from __future__ import annotations

import numpy as np

from saltree._internal.options import check_flag
from saltree._internal.types import Bytes
from saltree.image import ImageLike, read_image, to_bytes
from saltree.image.bands import bands
from saltree.image.masks import MaskLike, read_map_or_mask
from saltree.matting.alpha import estimate_alpha
from saltree.matting.colors import remove_background
from saltree.matting.photos import photo_rgba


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
        Whatever `read_image` takes. Its own alpha is multiplied by the new one. A 16-bit picture
        whose colors all fit in 8, 10, 12 or 14 bits is read at the least such depth.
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
    if refine is not None:
        check_flag("refine", refine)
    rgba = photo_rgba(image, transparency)
    opacity, is_mask = read_map_or_mask(mask, rgba.shape[:2])
    if refine or not is_mask:
        rgb = read_image(rgba, transparency=True)
        if refine is None or refine:
            opacity = to_bytes(estimate_alpha(rgb, opacity))
        remove_background(rgba, rgb, opacity)
    return _confine(rgba, opacity)


def _confine(rgba: Bytes, opacity: Bytes) -> Bytes:
    """Multiply the alpha of a picture in place."""
    for rows in bands(opacity.shape):
        band = rgba[rows]
        band[..., 3] = (band[..., 3] * opacity[rows].astype(np.uint16) + 127) // 255
        # Alpha alone would leave the removed background in the file for anyone to recover.
        band.view(np.uint32)[..., 0] *= band[..., 3] > 0
    return rgba
