"""Maps, masks and cut-outs as 8-bit pictures."""

from __future__ import annotations

import base64
import io
import zlib
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from saltree._internal.arrays import as_array
from saltree._internal.files import PathLike
from saltree._internal.outputs import check_suffix, write_file
from saltree._internal.types import Array, Bytes, Floats
from saltree.errors import ImageError, OptionError
from saltree.image.decode.metadata import valid_dpi
from saltree.image.picture import Picture, read_gray, read_rgba
from saltree.image.samples import bands

_PERCEPTUAL = 0  # the rendering intent for photos


def to_bytes(saliency: Floats) -> Bytes:
    """Round a map in 0-1 to 0-255."""
    levels = np.empty(saliency.shape, np.uint8)
    for rows in bands(saliency.shape):
        levels[rows] = np.rint(saliency[rows].clip(0, 1) * 255)
    return levels


def write_png(
    path: PathLike,
    image: Array,
    *,
    dpi: float | tuple[float, float] | None = None,
    overwrite: bool = False,
) -> None:
    """Write a map, mask, picture or cut-out as an 8-bit PNG file.

    Colors are tagged as sRGB, which all pixels that saltree reads are converted to. The only other
    metadata are the resolution, and the stamp by which saltree knows its own files.

    Parameters
    ----------
    path : path
        It ends in .png.
    image : ndarray or tensor
        As for `read_image`. H x W is written as gray, and a second or fourth channel as alpha.
    dpi : float or (float, float), optional
        Dots per inch, across and down. ``saltree.image.read_dpi(photo)`` gives those of a photo.
    overwrite : bool
        Replace any file. By default a PNG is replaced only if saltree wrote it, nobody has changed
        it since, and both are gray, both in color, or both with transparency. Even then, a
        map of floats or bools does not replace a gray picture of integers.

    Raises
    ------
    ImageError
        If the array is no picture.
    OptionError
        If the suffix or `dpi` is wrong.
    DatasetError
        If any other file is in the way.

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
    image = as_array(image)
    if image.ndim == 2:
        kind = "gray-picture" if image.dtype.kind in "iu" else "map"
        pixels = to_bytes(read_gray(image))
    elif image.shape[2:] in ((2,), (4,)):
        kind, pixels = "cutout", read_rgba(image, transparency=True)
    else:
        picture = Picture.read(image)
        if picture.layers:
            raise ImageError(f"a PNG holds 1 to 4 channels; got shape {image.shape}")
        kind, pixels = "picture", picture.rgb
    write_file(path, encode_png(pixels, dots), kind, overwrite)


def encode_png(pixels: Bytes, dpi: tuple[float, float] | None = None) -> bytes:
    chunks = PngInfo()
    if pixels.ndim == 3:  # a map holds numbers, and no colors
        chunks.add(b"sRGB", bytes([_PERCEPTUAL]))
    return png_bytes(Image.fromarray(pixels), chunks, dpi)


def png_bytes(
    picture: Image.Image, chunks: PngInfo, dpi: tuple[float, float] | None = None
) -> bytes:
    stream = io.BytesIO()
    # Maps are runs of equal values, for which this is both the fastest and small.
    picture.save(stream, "PNG", compress_type=zlib.Z_RLE, dpi=dpi, pnginfo=chunks)
    return stream.getvalue()


def data_uri(pixels: Bytes, kind: str = "PNG") -> str:
    """Return a picture as text for the ``src`` of an HTML image."""
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, kind, quality=92)
    return f"data:image/{kind.lower()};base64,{base64.b64encode(stream.getvalue()).decode()}"
