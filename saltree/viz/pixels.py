"""Drawing a picture, one of its layers, or painted node values, over the input's coordinates."""

from numbers import Integral
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from saltree._internal.types import Floats
from saltree.errors import HierarchyError, OptionError
from saltree.graph import Hierarchy, paint
from saltree.graph.operations.paint import Painting
from saltree.graph.operations.values import NodeValues
from saltree.graph.raster import WorkingPicture
from saltree.graph.schema import SALIENCY

#: The name of a layer, or its name and one of its channels.
Layer = str | tuple[str, int]

_UNKNOWN = "#5a1f3c"


def current_axes(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt  # picks a backend, so only when it is needed

    return plt.gca()


def show_pixels(pixels: Any, shape: tuple[int, ...], ax: Axes | None, **style: Any) -> Axes:
    """Draw an image of any size over the coordinates of an input of this shape."""
    ax = current_axes(ax)
    ax.imshow(pixels, extent=(-0.5, shape[1] - 0.5, shape[0] - 0.5, -0.5), **style)
    ax.set_axis_off()
    return ax


def show_picture(
    picture: WorkingPicture, layer: Layer | None, shape: tuple[int, ...], ax: Axes | None
) -> Axes:
    """Draw the colors, or a layer in gray over its own range."""
    if layer is None:
        return show_pixels(picture.rgb, shape, ax)
    gray = colormaps["gray"].with_extremes(bad=_UNKNOWN)
    return show_pixels(_channel(picture, layer), shape, ax, cmap=gray)


def _channel(picture: WorkingPicture, layer: Layer) -> Floats:
    name, channel = layer if isinstance(layer, tuple) and len(layer) == 2 else (layer, None)
    if not isinstance(name, str) or name not in picture.layers:
        known = ", ".join(map(repr, picture.layers)) or "none"
        raise OptionError(f"layer= names {name!r:.60}; the picture's layers are {known}")
    channels = np.atleast_3d(picture.layers[name])
    count = channels.shape[2]
    if channel is None and count == 1:
        return channels[..., 0]
    if not isinstance(channel, Integral) or not 0 <= channel < count:
        raise OptionError(
            f"the layer {name!r} has the channels 0 to {count - 1}; "
            f"choose one, as in layer=({name!r}, 0)"
        )
    return channels[..., channel]


def painted_map(h: Hierarchy, values: NodeValues, how: Painting | None = None) -> Floats:
    """Paint values in 0-1. A model's map is there already, and others are stretched."""
    painted = paint(h, values, how, normalize=not (isinstance(values, str) and values == SALIENCY))
    if painted.shape[2:] not in ((), (1,), (3,)):
        raise HierarchyError(
            f"a plot shows one number a region, or three as a color; got {painted.shape[2]}"
        )
    return painted
