"""Maps, masks and cut-outs as 8-bit pictures."""

import base64
import io
import zlib

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from saltree._types import Array, Bytes, Floats
from saltree.errors import ImageError
from saltree.image.read import ImageLike, bands, read_rgba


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


def encode_png(pixels: Bytes, **notes: str) -> bytes:
    """Return the contents of a PNG file, with `notes` as its text chunks."""
    chunks, stream = PngInfo(), io.BytesIO()
    for key, text in notes.items():
        chunks.add_text(key, text)
    # Maps are runs of equal values, for which this is both the fastest and small.
    Image.fromarray(pixels).save(stream, "PNG", compress_type=zlib.Z_RLE, pnginfo=chunks)
    return stream.getvalue()


def data_uri(pixels: Bytes, kind: str = "PNG") -> str:
    """Return a picture as text for the ``src`` of an HTML image."""
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, kind, quality=92)
    return f"data:image/{kind.lower()};base64,{base64.b64encode(stream.getvalue()).decode()}"
