"""The one place where layers enter: files, PIL images and arrays, in their own units."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from PIL import Image

from saltree._internal.arrays import as_array
from saltree._internal.types import Array
from saltree.errors import ImageError, OptionError
from saltree.image.decode import decode
from saltree.image.decode.sources import FileLike, is_file, naming
from saltree.image.samples import split_alpha

#: The layer that holds all channels of a picture that has more than colors.
CHANNELS = "channels"
_ASPECT_TOLERANCE = 0.01


@dataclass(frozen=True, eq=False)
class LayerSource:
    """A layer's values, or its files, with the number that stands for "unknown" in them.

    Parameters
    ----------
    source : array, path, or list of paths
        Whatever may stand in ``layers=`` in its place.
    unknown : float, optional
        Pixels of this value are unknown, as NaN and infinity always are. The default is 0 for a
        layer of 16-bit integers with "depth" in its name, and otherwise none. NaN names none.

    Raises
    ------
    OptionError
        If `unknown` is no number.

    Examples
    --------
    >>> import numpy as np, saltree
    >>> height = saltree.image.LayerSource(np.array([[-9999, 12]]), unknown=-9999)
    >>> saltree.with_layers(np.zeros((1, 2)), {"height": height}).layers["height"].tolist()
    [[nan, 12.0]]
    """

    source: Any
    unknown: float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.unknown, Real | None):
            raise OptionError(f"unknown must be a number; got {self.unknown!r:.60}")


#: The layers of one picture, by name.
Layers: TypeAlias = Mapping[str, FileLike | Image.Image | Array | LayerSource]


def layer_sources(layers: Mapping[str, Any] | None) -> dict[str, LayerSource]:
    """Check the option ``layers=``, and put it in one form."""
    if layers is None:
        return {}
    if not isinstance(layers, Mapping) or not all(isinstance(n, str) and n for n in layers):
        raise OptionError(
            f'layers= takes a dict by name, such as {{"depth": ...}}; got {layers!r:.60}'
        )
    return {
        name: each if isinstance(each, LayerSource) else LayerSource(each)
        for name, each in sorted(layers.items(), key=lambda item: item[0])
    }


def read_layers(layers: Layers | None, shape: tuple[int, ...]) -> dict[str, Array]:
    """Return each layer of a picture of this shape, at its own size, as H x W or H x W x C."""
    read = {}
    for name, layer in layer_sources(layers).items():
        try:
            with naming(layer.source):
                read[name] = _read(layer, "depth" in name.lower(), shape)
        except ImageError as error:
            raise ImageError(f"layer {name!r}: {error}") from error.__cause__
    return read


def _read(layer: LayerSource, is_depth: bool, shape: tuple[int, ...]) -> Array:
    values, hidden = _stored(layer.source, is_depth)
    if values.ndim not in (2, 3) or not values.size or values.dtype.kind not in "biuf":
        raise ImageError(
            f"expected H x W or H x W x C real numbers; got {values.dtype} of shape {values.shape}"
        )
    _check_aspect(values.shape, shape)
    unknown = layer.unknown
    if unknown is None and is_depth and values.dtype.str[1:] == "u2":
        unknown = 0  # how depth cameras mark a pixel that they could not measure
    if unknown is not None:
        hidden = hidden | (values == unknown)
    values = with_unknown(values, hidden)
    return values[..., 0] if values.shape[2:] == (1,) else values


def with_unknown(values: Array, is_unknown: Any) -> Array:
    """Return the values with NaN where they are unknown."""
    if np.any(is_unknown):
        values = values.astype(np.float32)
        np.copyto(values, np.nan, where=is_unknown)
    return values


def _stored(source: Any, is_depth: bool) -> tuple[Array, Any]:
    """Return the values, and where the source itself marks them as unknown."""
    if not (is_file(source) or isinstance(source, Image.Image)):
        try:
            return as_array(source), np.ma.getmask(source)
        except ValueError as error:
            raise ImageError(f"expected an array or a file: {error}") from error
    decoded = decode(source)
    values, alpha = decoded.values[:], None
    if decoded.channels == "colors":
        values, alpha = split_alpha(values)
        values = _gray_if_equal(values, is_depth)
    hidden = decoded.is_unknown
    if np.ndim(hidden) and values.shape[2] == 1:
        hidden = np.all(hidden, axis=2, keepdims=True)
    return values, hidden if alpha is None else hidden | (alpha[..., None] == 0)


def _gray_if_equal(colors: Array, is_depth: bool) -> Array:
    if (colors == colors[..., :1]).all():
        return colors[..., :1]
    if is_depth:
        raise ImageError(
            "it is in colors, as a color map draws depth, and colors have no order; give the "
            "values themselves, or use another name to keep the three channels"
        )
    return colors


def _check_aspect(own: tuple[int, ...], shape: tuple[int, ...]) -> None:
    if _has_aspect(own, shape):
        return
    hint = ""
    if len(own) == 3 and _has_aspect(own[1:], shape):
        hint = "; channels seem to come first, so use np.moveaxis(layer, 0, -1)"
    elif _has_aspect(own[1::-1], shape):
        hint = (
            "; it seems to lie on its side, and must match the picture as EXIF turns that upright"
        )
    raise ImageError(
        f"it is {own[1]} x {own[0]} pixels and the picture {shape[1]} x {shape[0]}, "
        f"so they do not show the same view{hint}"
    )


def _has_aspect(first: tuple[int, ...], second: tuple[int, ...]) -> bool:
    """Whether the smaller is the larger scaled down, to within a pixel or a hundredth."""
    (height, width), (tall, wide) = sorted((first[:2], second[:2]), key=lambda s: s[0] * s[1])
    gap = abs(height * wide - width * tall)
    return gap < max(tall, wide) or gap <= _ASPECT_TOLERANCE * height * wide


def layer_part(layer: Array, spans: tuple[slice, ...], shape: tuple[int, ...]) -> Array:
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
