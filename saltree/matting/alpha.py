"""A soft alpha from a map or a mask."""

from __future__ import annotations

import numpy as np

from saltree._internal.types import Bytes, Floats
from saltree.image import ImageLike, Picture
from saltree.image.masks import MaskLike
from saltree.image.samples import Tones
from saltree.matting.band import UNCERTAIN, solve_band
from saltree.matting.subject import read_subject, subject_tone
from saltree.matting.view import View, enlarge


def matte(image: ImageLike, mask_or_map: MaskLike, *, transparency: bool | None = None) -> Floats:
    """Return a soft alpha that follows hair, fur and blurred outlines, at the picture's size.

    The subject is where the map is above 0.5, or above its Otsu threshold. Alpha is estimated in
    a band around that outline, from 8 pixels to a twentieth of the picture's size to each side, and
    where the map is below that but above 0.25. All other pixels are exactly 0 or 1.

    Each pixel I of the band is taken for a mix a F + (1 - a) B of a subject and a background.
    A small fitted regression finds a from how I compares with the colors of both sides, near
    and far. That is done three times, each time with the sides of the last estimate.

    Parameters
    ----------
    image : path, bytes, binary file, PIL image or array
        Whatever `read_image` takes. Its bit depth is found as in `saltree.cutout`. With a map, the
        matte of a picture that is already cut out is its own alpha.
    mask_or_map : array, path, PIL image or Mask
        A map of floats in 0-1, uint8 or uint16, from saltree or any other tool. Or a mask of
        bools, or of 0 and one other whole number.
    transparency : bool, optional
        Whether the last of two or four channels is alpha. By default its values decide.

    Returns
    -------
    ndarray of float32, H x W
        The share of each pixel that the subject covers, in 0-1.

    Raises
    ------
    ImageError
        If the sizes differ, or the values are neither a map nor a mask, as labels and colors are.

    Notes
    -----
    For a subject of over 900 x 900 pixels, the matte is made at a smaller size, and enlarged along
    the colors of the full picture. A map that is nowhere above 0.5 has no subject. Thin lines of
    the background that touch the subject can pass for hair.

    References
    ----------
    T. Porter and T. Duff, "Compositing digital images", 1984.

    Examples
    --------
    >>> import numpy as np, saltree
    >>> fading = np.tile(np.linspace(-10, 11, 64).clip(0, 1), (64, 1))
    >>> alpha = saltree.matte(fading, fading > 0.5)
    >>> alpha[32, [0, 63]].tolist(), bool(0 < alpha[32, 31] < alpha[32, 32] < 1)
    ([0.0, 1.0], True)
    """
    picture = Picture.read(image, transparency=transparency)
    values, kind = read_subject(picture, mask_or_map)
    if kind == "visible":
        return picture.rgba()[..., 3] / np.float32(255)
    return estimate_alpha(picture.exposed(picture.depth), values.pixels)


def estimate_alpha(rgb: Bytes, tones: Bytes) -> Floats:
    """Return the matte of a map in 8 bits."""
    least = subject_tone(Tones(tones))
    view = View.around(tones, min(least, UNCERTAIN)) if tones.max() >= least else None
    if view is None:
        return np.zeros(tones.shape, np.float32)
    small, given = view.shrink(rgb), view.shrink(tones)
    return enlarge(solve_band(small, given, given >= least, view.reach), small, rgb, view)
