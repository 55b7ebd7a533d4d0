"""An image pyramid whose levels are segmented on their own (Kong et al. 2015, section 2.1)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from saltree._internal.options import check_choice, check_count, check_flag, check_number
from saltree._internal.parts import plain_option, set_field
from saltree._internal.types import Bytes, Ints
from saltree.builders.base import Builder
from saltree.builders.segmenters.felzenszwalb import felzenszwalb
from saltree.builders.segmenters.slic import slic
from saltree.errors import OptionError
from saltree.graph import Hierarchy
from saltree.graph.build import assemble_pyramid
from saltree.image import Grid, ImageLike, Layers, Picture, rgb_to_lab
from saltree.image.working import WorkingPicture

#: Each segmenter, and the option that sets the size of its regions.
SEGMENTERS = {"felzenszwalb": "k", "slic": "n_superpixels"}
MAX_LEVELS = 32


@dataclass(frozen=True)
class Pyramid(Builder):
    """The builder of `saltree.pyramid`, as a part of a model.

    Parameters
    ----------
    n_layers, segmenter, step, k, n_superpixels, working_size, auto_exposure : optional
        As in `saltree.pyramid`.

    Examples
    --------
    >>> import saltree
    >>> saltree.builders.Pyramid(segmenter="slic")(saltree.demo_photo()).structure
    'pyramid'
    """

    name = "pyramid"

    n_layers: int = 3
    segmenter: str = "felzenszwalb"
    step: float = 0.5
    k: float | Sequence[float] = (150.0, 120.0, 100.0)
    n_superpixels: int | Sequence[int] = (400, 200, 100)
    working_size: int | None = 250
    auto_exposure: bool = False

    def __post_init__(self) -> None:
        check_count("n_layers", self.n_layers)
        check_choice("segmenter", self.segmenter, SEGMENTERS)
        check_number("step", self.step)
        check_flag("auto_exposure", self.auto_exposure)
        if self.step > 1 or self.n_layers > MAX_LEVELS:
            raise OptionError(f"step is at most 1, and n_layers at most {MAX_LEVELS}")
        check_count("working_size", self.working_size, optional=True)
        for segmenter, name in SEGMENTERS.items():
            set_field(self, name, plain_option(getattr(self, name)))
            if segmenter != self.segmenter and getattr(self, name) != getattr(Pyramid, name):
                raise OptionError(f'{name}= goes with segmenter="{segmenter}" only')
        for level in range(self.n_layers):
            check_number("k", _for_level(self.k, level))
            check_count("n_superpixels", _for_level(self.n_superpixels, level))

    def build(self, image: ImageLike) -> Hierarchy:
        picture = WorkingPicture.read(image, self.working_size, auto_exposure=self.auto_exposure)
        shape, levels = picture.grid.working_shape, []
        for level in range(self.n_layers):
            height, width = (max(1, round(side * self.step**level)) for side in shape)
            grid = Grid(shape, (height, width))
            levels.append(grid.enlarge(self._segment(grid.shrink(picture.rgb), level)))
        return assemble_pyramid(picture, levels)

    def _segment(self, rgb: Bytes, level: int) -> Ints:
        if self.segmenter == "slic":
            return slic(rgb_to_lab(rgb), int(_for_level(self.n_superpixels, level)))
        return felzenszwalb(rgb, _for_level(self.k, level))


def _for_level(values: float | Sequence[float], level: int) -> float:
    listed = np.atleast_1d(values).tolist() or [None]
    chosen: float = listed[min(level, len(listed) - 1)]
    return chosen


def pyramid(
    image: ImageLike,
    n_layers: int = Pyramid.n_layers,
    *,
    segmenter: str = Pyramid.segmenter,
    step: float = Pyramid.step,
    k: float | Sequence[float] = Pyramid.k,
    n_superpixels: int | Sequence[int] = Pyramid.n_superpixels,
    working_size: int | None = Pyramid.working_size,
    layers: Layers | None = None,
    auto_exposure: bool = Pyramid.auto_exposure,
) -> Hierarchy:
    """Segment ever smaller copies of an image, and join them in one graph.

    The levels do not nest. A region's inclusion edge goes to the region of the next level that
    holds most of it, and has that share as its ``fraction`` and ``weight``.

    Parameters
    ----------
    image : path, PIL image or array
        The picture.
    n_layers : int
        The number of levels.
    segmenter : {"felzenszwalb", "slic"}
        What divides each level into regions.
    step : float
        Each level's width and height, as a share of those of the level before.
    k, n_superpixels : number or sequence
        Felzenszwalb's scale, or SLIC's number of regions, for each level. The last value serves
        all further levels.
    working_size : int or None
        The first level has at most this number squared of pixels. None keeps the full size.
    layers : dict, optional
        Values beside the colors, by name, as in `saltree.with_layers`. The graph keeps them for
        cues, but only the colors are segmented.
    auto_exposure : bool
        First stretch the picture's tones to the full range, so that exposure and bit depth do not
        matter. The graph keeps the stretched pixels.

    Returns
    -------
    Hierarchy
        A pyramid under an added root. Each node has its ``level``, of which the finest is 0.

    References
    ----------
    D. Kong, L. Duan, P. Wu and W. Yang, "Salient region detection via feature combination and
    discriminative classifier", 2015, section 2.1. P. Felzenszwalb and D. Huttenlocher, "Efficient
    graph-based image segmentation", 2004.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.pyramid(saltree.demo_photo())
    >>> h.nodes[h.root]["level"]
    3
    """
    builder = Pyramid(n_layers, segmenter, step, k, n_superpixels, working_size, auto_exposure)
    return builder(Picture.read(image, layers))
