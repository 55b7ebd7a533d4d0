"""A picture that carries its layers, on its way to a builder."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, Self

import numpy as np

from saltree._internal.types import Array, Bytes
from saltree.errors import ImageError
from saltree.image.layer_sources import Layers, read_layers
from saltree.image.read import ImageLike, read_colors

#: The layer that holds all channels of a picture that has more than colors.
CHANNELS = "channels"


class LayeredImage(np.ndarray[Any, np.dtype[np.uint8]]):
    """An RGB array with `layers`, each at its own size.

    It is an array so that a function written for pictures takes it as it is. A copy keeps the
    layers, and a crop or flip has the same part of each. Any other result has none.
    """

    layers: Mapping[str, Array] = MappingProxyType({})

    def copy(self, order: Any = "C") -> Self:
        copied = super().copy(order)
        copied.layers = self.layers
        return copied

    def __getitem__(self, key: Any) -> Any:
        part = np.asarray(self)[key]
        spans = key if isinstance(key, tuple) else (key,)
        if not (all(isinstance(span, slice) for span in spans) and part.size):
            return part
        layers = {name: _part(each, spans[:2], self.shape) for name, each in self.layers.items()}
        return carrying(part, layers)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)

    def __reduce__(self) -> tuple[Any, ...]:
        return carrying, (np.asarray(self), dict(self.layers))


def carrying(rgb: Bytes, layers: Mapping[str, Array]) -> Bytes:
    """Return the colors with these layers, or as a plain array if there are none."""
    if not layers:
        return np.asarray(rgb)
    image = rgb.view(LayeredImage)
    views = {name: values.view() for name, values in layers.items()}
    for view in views.values():
        view.flags.writeable = False
    image.layers = MappingProxyType(views)
    return image


def layers_of(image: object) -> Mapping[str, Array]:
    return image.layers if isinstance(image, LayeredImage) else {}


def read_layered(
    image: ImageLike, layers: Layers | None = None, transparency: bool | None = None
) -> Bytes:
    """Like `read_image`, but carry the picture's own layers and channels, and those given."""
    rgb, channels = read_colors(image, transparency)
    given = read_layers(layers, rgb.shape)
    if channels is not None and CHANNELS in given:
        raise ImageError(f"the layer {CHANNELS!r} holds this picture's own; use another name")
    own = layers_of(image) if channels is None else {CHANNELS: channels}
    return carrying(rgb, {**own, **given})


def _part(layer: Array, spans: tuple[slice, ...], shape: tuple[int, ...]) -> Array:
    """Return the part of a layer that some rows and columns of its picture show."""
    if layer.shape[:2] == shape[:2]:
        return layer[spans]
    scaled = []
    for span, side, own in zip(spans, shape, layer.shape, strict=False):
        taken = range(side)[span]
        first, last = sorted((taken[0], taken[-1]))
        start = min(round(first * own / side), own - 1)
        stop = max(round(min(last + abs(taken.step), side) * own / side), start + 1)
        scaled.append(slice(start, stop))
    return layer[tuple(scaled)][tuple(slice(None, None, np.sign(s.step or 1)) for s in spans)]
