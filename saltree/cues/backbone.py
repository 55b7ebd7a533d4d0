"""Any backbone's features as a cue."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from saltree._internal.types import Floats
from saltree.backbones.base import Backbone, feature_grid
from saltree.cues.base import Cue
from saltree.errors import CueError
from saltree.graph import Regions


@dataclass(frozen=True)
class BackboneFeatures(Cue):
    """The mean over each region of a network's features. Reads the pixels.

    The grid is stretched over the picture bilinearly. The network runs once for each read of the
    graph, wherever you have put it, so it can use your GPU.

    Parameters
    ----------
    backbone : callable
        A function from the picture at its working size, H x W x 3 in uint8, to an array or tensor
        of rows x columns x features. `saltree.backbones.DINOv2` is one.

    Examples
    --------
    >>> import saltree
    >>> def every_tenth_pixel(rgb):
    ...     return rgb[5::10, 5::10] / 255
    >>> h = saltree.bpt(saltree.demo_photo(), 10)
    >>> saltree.score(h, saltree.cues.BackboneFeatures(every_tenth_pixel), "features").shape
    (19, 3)
    """

    backbone: Backbone

    def __post_init__(self) -> None:
        if not callable(self.backbone) or isinstance(self.backbone, type):
            raise CueError(f"a backbone is a function of a picture; got {self.backbone!r:.60}")

    @property
    def factors(self) -> list[Cue]:
        return []  # too long a vector to store twice

    def compute(self, regions: Regions) -> Floats:
        return regions.pool_coarse(feature_grid(self.backbone, regions.picture.rgb))


def shared_grid(regions: Regions, backbone: Backbone) -> Floats:
    """Return one of saltree's backbones' features, which all cues of one read of a graph share."""
    return np.asarray(
        regions.cached((shared_grid, backbone), lambda: backbone(regions.picture.rgb))
    )
