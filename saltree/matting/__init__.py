"""Soft edges, cut-outs and crops."""

from saltree.matting.alpha import matte
from saltree.matting.crops import crop, crop_box
from saltree.matting.cutouts import cutout

__all__ = ["crop", "crop_box", "cutout", "matte"]
