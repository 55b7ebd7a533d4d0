"""An image pyramid whose layers are segmented on their own (Kong et al. 2015, section 2.1)."""

from collections.abc import Sequence

import numpy as np

from saltree._internal.options import check_choice, check_count, check_number
from saltree.builders.felzenszwalb import felzenszwalb
from saltree.builders.record import recorded
from saltree.builders.superpixels import slic
from saltree.errors import OptionError
from saltree.graph import Hierarchy
from saltree.graph.layers import assemble_pyramid
from saltree.graph.raster import Picture
from saltree.image import Grid, ImageLike, rgb_to_lab

SEGMENTERS = ("felzenszwalb", "slic")
MAX_LAYERS = 32


@recorded
def pyramid(
    image: ImageLike,
    n_layers: int = 3,
    *,
    segmenter: str = "felzenszwalb",
    step: float = 0.5,
    k: float | Sequence[float] = (150.0, 120.0, 100.0),
    n_superpixels: int | Sequence[int] = (400, 200, 100),
    working_size: int | None = 250,
) -> Hierarchy:
    """Segment ever smaller copies of an image, and join them in one graph.

    The layers do not nest. A region's inclusion edge goes to the region of the next layer that
    holds most of it, and has that share as its ``fraction`` and ``weight``.

    Parameters
    ----------
    image : path, PIL image or array
    n_layers : int
    segmenter : {"felzenszwalb", "slic"}
    step : float
        Each layer's width and height, as a share of those of the layer before.
    k, n_superpixels : number or sequence
        Felzenszwalb's scale, or SLIC's number of regions, for each layer. The last value serves
        all further layers.
    working_size : int or None
        The first layer has at most this number squared of pixels. None keeps the full size.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.pyramid(saltree.demo_photo())
    >>> h.nodes[h.root]["level"]
    3
    """
    check_count("n_layers", n_layers)
    check_choice("segmenter", segmenter, SEGMENTERS)
    check_number("step", step)
    if step > 1 or n_layers > MAX_LAYERS:
        raise OptionError(f"step is at most 1, and n_layers at most {MAX_LAYERS}")
    picture = Picture.read(image, working_size)
    height, width = shape = picture.grid.working_shape
    layers = []
    for layer in range(n_layers):
        grid = Grid(
            shape, (max(1, round(height * step**layer)), max(1, round(width * step**layer)))
        )
        rgb = grid.shrink(picture.rgb)
        if segmenter == "slic":
            count = _for_layer(n_superpixels, layer)
            check_count("n_superpixels", count)
            labels = slic(rgb_to_lab(rgb), int(count))
        else:
            check_number("k", _for_layer(k, layer))
            labels = felzenszwalb(rgb, _for_layer(k, layer))
        layers.append(grid.enlarge(labels))
    return assemble_pyramid(picture, layers)


def _for_layer(values: float | Sequence[float], layer: int) -> float:
    listed = np.atleast_1d(values).tolist() or [None]
    chosen: float = listed[min(layer, len(listed) - 1)]
    return chosen
