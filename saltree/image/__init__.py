"""Any picture to upright pixels, at a working size and in CIELab."""

from saltree.image.color import rgb_to_lab
from saltree.image.decode import MAX_PIXELS
from saltree.image.demo import demo_photo
from saltree.image.grid import DEFAULT_WORKING_SIZE, Grid
from saltree.image.read import ImageLike, read_gray, read_image, read_rgba
from saltree.image.write import cutout, to_bytes, write_png

__all__ = [
    "DEFAULT_WORKING_SIZE",
    "MAX_PIXELS",
    "Grid",
    "ImageLike",
    "cutout",
    "demo_photo",
    "read_gray",
    "read_image",
    "read_rgba",
    "rgb_to_lab",
    "to_bytes",
    "write_png",
]
