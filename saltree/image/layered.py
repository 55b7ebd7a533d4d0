"""A picture that carries its layers and its finer samples, on its way to a builder."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple, Self

import numpy as np

from saltree._internal.jit import frozen
from saltree._internal.types import Array, Bytes
from saltree.errors import ImageError
from saltree.image.compositing import as_rgb, backdrop_for, in_bands
from saltree.image.decode import Rows
from saltree.image.layer_sources import Layers, read_layers
from saltree.image.read import ImageLike, color_samples
from saltree.image.samples import Samples

#: The layer that holds all channels of a picture that has more than colors.
CHANNELS = "channels"


class Original(NamedTuple):
    """Samples of more than 8 bits or with alpha, and the read-only colors made of them."""

    samples: Samples
    rgb: Bytes

    def as_array(self) -> Array:
        is_array = isinstance(self.samples, np.ndarray)
        return self.samples[:] if is_array else in_bands(self.samples, np.asarray)


class LayeredImage(np.ndarray[Any, np.dtype[np.uint8]]):
    """An RGB array with `layers`, each at its own size, and the `original` that a stretch needs.

    It is an array so that a function written for pictures takes it as it is. A copy keeps
    both, and a crop or flip has the same part of each. Any other result has none.
    """

    layers: Mapping[str, Array] = MappingProxyType({})
    original: Original | None = None

    def copy(self, order: Any = "C") -> Self:
        copied = super().copy(order)
        copied.layers, copied.original = self.layers, self.original
        return copied

    def __getitem__(self, key: Any) -> Any:
        part = np.asarray(self)[key]
        spans = key if isinstance(key, tuple) else (key,)
        if not (all(isinstance(span, slice) for span in spans) and part.size):
            return part
        layers = {name: _part(each, spans[:2], self.shape) for name, each in self.layers.items()}
        original = _valid_original(self)
        if original is None or any(span != slice(None) for span in spans[2:]):
            return carrying(part, layers)
        samples = original.as_array()[spans[:2]]
        return carrying(part, layers, Original(samples, original.rgb[key]))

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)

    def __reduce__(self) -> tuple[Any, ...]:
        original = self.original and Original(self.original.as_array(), self.original.rgb.copy())
        return carrying, (np.asarray(self), dict(self.layers), original)


def carrying(rgb: Bytes, layers: Mapping[str, Array], original: Original | None = None) -> Bytes:
    """Return the colors with what they carry, or as a plain array if that is nothing."""
    if not layers and original is None:
        return np.asarray(rgb)
    image = rgb.view(LayeredImage)
    views = {name: values.view() for name, values in layers.items()}
    for view in views.values():
        view.flags.writeable = False
    image.layers, image.original = MappingProxyType(views), original
    return image


def layers_of(image: object) -> Mapping[str, Array]:
    return image.layers if isinstance(image, LayeredImage) else {}


def finest_samples(image: Bytes) -> Samples:
    """Return the samples that a picture was made of, or else its colors."""
    original = _valid_original(image)
    return np.asarray(image) if original is None else original.samples


def _valid_original(image: object) -> Original | None:
    """A copy can be drawn on, and is then another picture."""
    if not isinstance(image, LayeredImage) or image.original is None:
        return None
    rgb, made = np.asarray(image), image.original.rgb
    return image.original if np.may_share_memory(rgb, made) or np.array_equal(rgb, made) else None


def read_layered(
    image: ImageLike, layers: Layers | None = None, transparency: bool | None = None
) -> Bytes:
    """Like `read_image`, but carry the picture's own layers and channels, and those given."""
    samples, channels = color_samples(image, transparency)
    backdrop = backdrop_for(samples)
    rgb = as_rgb(samples, backdrop)
    given = read_layers(layers, rgb.shape)
    if channels is not None and CHANNELS in given:
        raise ImageError(f"the layer {CHANNELS!r} holds this picture's own; use another name")
    own = layers_of(image) if channels is None else {CHANNELS: channels}
    original = _valid_original(image)
    # White on black spans the range, and a stretch of the subject alone would blacken its shades.
    if backdrop == "white" and (finer := _finer(samples)) is not None:
        rgb = frozen(rgb)
        original = Original(finer, rgb)
    return carrying(rgb, {**own, **given}, original)


def _finer(samples: Rows | Array) -> Samples | None:
    """Return the samples if they hold more than their 8-bit colors do."""
    if isinstance(samples, Rows):
        return samples.deep if samples.deep is not None or not samples.has_transparency else samples
    return samples if samples.itemsize > 1 or samples.shape[2] in (2, 4) else None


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
