"""Maps, masks and cut-outs as 8-bit pictures."""

import base64
import io
import zlib
from pathlib import Path

import numpy as np
from PIL import Image

from saltree._internal.files import PathLike, check_suffix, write_file
from saltree._internal.types import Array, Bytes, Floats
from saltree.errors import ImageError, OptionError
from saltree.image.bands import bands
from saltree.image.mask_kinds import DARK
from saltree.image.read import ImageLike, read_colors, read_gray, read_rgba
from saltree.image.resolution import valid_dpi


def to_bytes(saliency: Floats) -> Bytes:
    """Round a map in 0-1 to 0-255."""
    levels = np.empty(saliency.shape, np.uint8)
    for rows in bands(saliency.shape):
        levels[rows] = np.rint(saliency[rows].clip(0, 1) * 255)
    return levels


def cutout(image: ImageLike, mask: Array, *, transparency: bool | None = None) -> Bytes:
    """Return a picture with a map or mask as its alpha.

    Parameters
    ----------
    image : path, bytes, binary file, PIL image or array
        Whatever `read_image` takes. Its own alpha is multiplied by the new one.
    mask : ndarray, H x W
        A map of floats in 0-1, uint8 or uint16, which gives soft edges. Or a mask of bools, or of
        the integers 0 and 1 or 0 and 255, which cuts exactly.
    transparency : bool, optional
        Whether the last of two or four channels is alpha. By default its values decide.

    Returns
    -------
    ndarray of uint8, H x W x 4
        RGBA. Pixels of alpha 0 are black. All others keep their color, however faint they are.

    Raises
    ------
    ImageError
        If the sizes differ, or the values are neither a map nor a mask. Integers that end between
        2 and 31 are refused, since they could be labels or a faint map.

    Examples
    --------
    >>> import numpy as np, saltree
    >>> saltree.cutout(np.ones((1, 3)), np.array([[0.0, 0.2, 1.0]])).tolist()
    [[[0, 0, 0, 0], [255, 255, 255, 51], [255, 255, 255, 255]]]
    """
    rgba, values = read_rgba(image, transparency=transparency), np.asarray(mask)
    if not values.ndim:
        raise ImageError("the mask must be an array; read a file with read_gray or read_mask first")
    if values.shape != rgba.shape[:2]:
        raise ImageError(f"the mask has shape {values.shape}; the image, {rgba.shape[:2]}")
    top = values.max() if values.dtype.kind in "iu" else None
    if top is not None and 1 < top < DARK:
        raise ImageError(
            f"the mask's largest value is {top}, so it could be labels or a faint map; "
            "pass mask != 0 or mask / 255"
        )
    if top in (0, 1, 255):
        is_object = values != 0
        values = is_object if np.all(values == top, where=is_object) else values
    for rows in bands(values.shape):
        try:
            opacity = read_gray(values[rows])
        except ImageError as error:
            raise ImageError(f"the mask: {error}") from None
        band = rgba[rows]
        band[..., 3] = np.rint(band[..., 3] * opacity)
        # Alpha alone would leave the removed background in the file for anyone to recover.
        band.view(np.uint32)[..., 0] *= band[..., 3] > 0
    return rgba


def write_png(
    path: PathLike,
    image: Array,
    *,
    dpi: float | tuple[float, float] | None = None,
    overwrite: bool = False,
) -> None:
    """Write a map, mask, picture or cut-out in 8 bits, with no metadata but its resolution.

    Parameters
    ----------
    path : path
        It ends in .png. It may hold a PNG of the same kind: gray, color, or with transparency.
    image : ndarray
        As for `read_image`. H x W is written as gray, and a second or fourth channel as alpha.
    dpi : float or (float, float), optional
        Dots per inch, across and down. ``saltree.image.read_dpi(photo)`` gives those of a photo.
    overwrite : bool
        Also replace a file of another kind.

    Raises
    ------
    ImageError
        If the array is no picture.
    OptionError
        If the suffix or `dpi` is wrong.
    DatasetError
        If a file of another kind would be replaced.

    Examples
    --------
    >>> import tempfile, saltree
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.write_png(f"{folder}/cup.png", saltree.demo_photo(), dpi=254)
    ...     saltree.image.read_dpi(f"{folder}/cup.png")
    (254.0, 254.0)
    """
    check_suffix(Path(path), ".png")
    dots = valid_dpi((dpi, dpi) if np.isscalar(dpi) else dpi)
    if dpi is not None and dots is None:
        raise OptionError(f"dpi must be one or two numbers from 1 to 10 million; got {dpi!r}")
    if np.ndim(image) == 2:
        pixels = to_bytes(read_gray(image))
    elif np.shape(image)[2:] in ((2,), (4,)):
        pixels = read_rgba(image, transparency=True)
    else:
        pixels, channels = read_colors(image, None)
        if channels is not None:
            raise ImageError(f"a PNG holds 1 to 4 channels; got shape {channels.shape}")
    write_file(path, encode_png(pixels, dots), overwrite=overwrite)


def encode_png(pixels: Bytes, dpi: tuple[float, float] | None = None) -> bytes:
    stream = io.BytesIO()
    # Maps are runs of equal values, for which this is both the fastest and small.
    Image.fromarray(pixels).save(stream, "PNG", compress_type=zlib.Z_RLE, dpi=dpi)
    return stream.getvalue()


def data_uri(pixels: Bytes, kind: str = "PNG") -> str:
    """Return a picture as text for the ``src`` of an HTML image."""
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, kind, quality=92)
    return f"data:image/{kind.lower()};base64,{base64.b64encode(stream.getvalue()).decode()}"
