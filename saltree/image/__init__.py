"""Any picture to upright pixels, at a working size and in CIELab."""

from saltree.image.color import rgb_to_lab as rgb_to_lab
from saltree.image.decode.sources import MAX_PIXELS as MAX_PIXELS
from saltree.image.grid import DEFAULT_WORKING_SIZE as DEFAULT_WORKING_SIZE
from saltree.image.grid import Grid as Grid
from saltree.image.layers import Layers as Layers
from saltree.image.layers import LayerSource
from saltree.image.picture import (
    ImageLike,
    Picture,
    demo_photo,
    read_dpi,
    read_gray,
    read_image,
    read_rgba,
)
from saltree.image.write import to_bytes as to_bytes
from saltree.image.write import write_png

__all__ = [
    "ImageLike",
    "LayerSource",
    "Picture",
    "demo_photo",
    "read_dpi",
    "read_gray",
    "read_image",
    "read_rgba",
    "write_png",
]
