"""The gPb contour detector and the oriented watershed (Arbelaez et al. 2011, sections 3 and 4)."""

from saltree.builders.contours.detector import gpb

__all__ = ["gpb"]
