"""A photo to try things on."""

from __future__ import annotations

from saltree._internal.types import Bytes


def demo_photo() -> Bytes:
    """Return a cup of coffee, 400 x 600 x 3. The photo ships with scikit-image.

    It is by Rachel Michetti, under CC0.

    Returns
    -------
    ndarray of uint8, 400 x 600 x 3
        Its sRGB pixels.

    Examples
    --------
    >>> import saltree
    >>> saltree.demo_photo().shape
    (400, 600, 3)
    """
    from skimage import data

    photo: Bytes = data.coffee()
    return photo
