"""Mumford and Shah's cost of a region."""

from dataclasses import dataclass

from saltree._internal.options import check_number
from saltree._internal.types import Floats
from saltree.cues.base import Cue
from saltree.graph import Regions


@dataclass(frozen=True)
class MumfordShah(Cue):
    """The cost of painting a region in one color and drawing its outline, for `saltree.best_cut`.

    It is the sum over the pixels of their squared Lab distance from the region's mean, plus
    `scale` times the perimeter. Reads the pixels, ``area`` and ``perimeter``.

    Parameters
    ----------
    scale : float
        The cost of one pixel side of outline. A higher one gives fewer and smoother regions. A
        picture that is twice as wide and high needs twice the scale for the same regions.

    References
    ----------
    D. Mumford and J. Shah, "Optimal approximations by piecewise smooth functions and associated
    variational problems", Communications on Pure and Applied Mathematics 42(5), 1989.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 300)
    >>> fine, coarse = (saltree.best_cut(h, saltree.cues.MumfordShah(s)) for s in (100, 1000))
    >>> len(fine) > len(coarse)
    True
    """

    scale: float = 300.0

    def __post_init__(self) -> None:
        check_number("scale", self.scale, zero=True)

    def compute(self, regions: Regions) -> Floats:
        variance: Floats = regions.pool(regions.picture.lab, "variance").sum(axis=1)
        return variance * regions["area"] + self.scale * regions["perimeter"]
