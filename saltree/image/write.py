"""Maps, masks and cut-outs as 8-bit pictures."""

import base64
import io
import zlib
from pathlib import Path

import numpy as np
from PIL import Image

from saltree._internal.files import PathLike, check_writable, write_file
from saltree._internal.types import Array, Bytes, Floats
from saltree.errors import ImageError
from saltree.image.read import ImageLike, bands, read_gray, read_image, read_rgba


def to_bytes(saliency: Floats) -> Bytes:
    """Round a map in 0-1 to 0-255."""
    levels = np.empty(saliency.shape, np.uint8)
    for rows in bands(saliency.shape):
        levels[rows] = np.rint(saliency[rows].clip(0, 1) * 255)
    return levels


def cutout(image: ImageLike, mask: Array) -> Bytes:
    """Return an image as H x W x 4 RGBA, with the pixels outside a mask transparent and black."""
    rgba = read_rgba(image)
    if np.shape(mask) != rgba.shape[:2]:
        raise ImageError(f"the mask has shape {np.shape(mask)}; the image, {rgba.shape[:2]}")
    # Alpha alone would leave the removed background in the file for anyone to recover.
    rgba.view(np.uint32)[..., 0] *= np.asarray(mask, bool) & (rgba[..., 3] > 0)
    return rgba


def write_png(path: PathLike, image: Array) -> None:
    """Write a map, mask, picture or cut-out in 8 bits. It takes the arrays of `read_image`."""
    check_writable(Path(path), ".png")
    if np.ndim(image) == 2:
        pixels = to_bytes(read_gray(image))
    else:
        pixels = read_rgba(image) if np.shape(image)[2:] in ((2,), (4,)) else read_image(image)
    write_file(path, encode_png(pixels))


def encode_png(pixels: Bytes) -> bytes:
    stream = io.BytesIO()
    # Maps are runs of equal values, for which this is both the fastest and small.
    Image.fromarray(pixels).save(stream, "PNG", compress_type=zlib.Z_RLE)
    return stream.getvalue()


def data_uri(pixels: Bytes, kind: str = "PNG") -> str:
    """Return a picture as text for the ``src`` of an HTML image."""
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, kind, quality=92)
    return f"data:image/{kind.lower()};base64,{base64.b64encode(stream.getvalue()).decode()}"
