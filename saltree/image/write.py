"""Maps, masks and cut-outs as 8-bit pictures."""

import base64
import io
import os

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngImageFile, PngInfo

from saltree._files import PathLike, atomic_write
from saltree._types import Array, Bytes, Floats
from saltree.errors import ImageError
from saltree.image.read import ImageLike, read_rgba

_MARK = ("Software", "saltree")


def to_bytes(saliency: Floats) -> Bytes:
    """Round a map in 0-1 to 0-255."""
    levels = np.empty(saliency.shape, np.uint8)
    for start in range(0, len(levels), 256):  # in bands, to spare a float copy of a large map
        levels[start : start + 256] = np.rint(saliency[start : start + 256].clip(0, 1) * 255)
    return levels


def cutout(image: ImageLike, mask: Array) -> Bytes:
    """Return an image as H x W x 4 RGBA, with the pixels outside a mask transparent and black."""
    rgba = read_rgba(image)
    if np.shape(mask) != rgba.shape[:2]:
        raise ImageError(f"the mask has shape {np.shape(mask)}; the image, {rgba.shape[:2]}")
    # Alpha alone would leave the removed background in the file for anyone to recover.
    rgba[~np.asarray(mask, bool) | (rgba[..., 3] == 0)] = 0
    return rgba


def write_png(path: PathLike, pixels: Bytes) -> None:
    """Write a PNG that `is_own_png` recognizes."""
    notes = PngInfo()
    notes.add_text(*_MARK)
    with atomic_write(path) as stream:
        Image.fromarray(pixels).save(stream, "PNG", compress_level=1, pnginfo=notes)


def is_own_png(path: PathLike) -> bool:
    """Tell whether saltree wrote this file, so that it may be replaced."""
    try:
        with PngImageFile(os.fspath(path)) as picture:
            return picture.info.get(_MARK[0]) == _MARK[1]
    except (OSError, SyntaxError, ValueError):
        return False


def data_uri(pixels: Bytes, kind: str = "PNG") -> str:
    """Return a picture as text for the ``src`` of an HTML image."""
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, kind, quality=92)
    return f"data:image/{kind.lower()};base64,{base64.b64encode(stream.getvalue()).decode()}"
