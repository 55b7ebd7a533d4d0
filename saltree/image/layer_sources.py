"""The one place where layers enter: files, PIL images and arrays, in their own units."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from PIL import Image

from saltree._internal.types import Array
from saltree.errors import ImageError, OptionError
from saltree.image.array_files import is_npy, open_tiff, read_npy
from saltree.image.decode import Rows, explaining, upright
from saltree.image.formats import open_picture
from saltree.image.low_bytes import has_low_bytes
from saltree.image.read import ImageLike, naming
from saltree.image.streams import is_file, opened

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
Layers: TypeAlias = Mapping[str, ImageLike | LayerSource]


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
    if np.any(hidden):
        values = values.astype(np.float32)
        np.copyto(values, np.nan, where=hidden)
    return values[..., 0] if values.shape[2:] == (1,) else values


def _stored(source: Any, is_depth: bool) -> tuple[Array, Any]:
    """Return the values, and where the source itself marks them as unknown."""
    if not (is_file(source) or isinstance(source, Image.Image)):
        try:
            return np.asarray(source), np.ma.getmask(source)
        except ValueError as error:
            raise ImageError(f"expected an array or a file: {error}") from error
    with explaining():
        if isinstance(source, Image.Image):
            return _of_picture(upright(source), is_depth)
        with opened(source) as stream:
            if is_npy(stream):
                return read_npy(stream), False
            if tiff := open_tiff(stream):
                planes = tiff.read()
                is_rgb = tiff.is_colors and planes.shape[2] == 3
                planes = _gray_if_equal(planes, is_depth) if is_rgb else planes
                return planes, tiff.nodata is not None and planes == tiff.nodata
            picture = open_picture(stream)
            if picture.format == "PNG" and has_low_bytes(picture):
                raise ImageError(
                    "Pillow reads only 8 of its 16 bits a channel; save it as TIFF or .npy"
                )
            return _of_picture(upright(picture), is_depth)


def _of_picture(picture: Image.Image, is_depth: bool) -> tuple[Array, Any]:
    if picture.mode == "F" or picture.mode.startswith("I"):
        values = np.asarray(picture)
        if picture.format == "PPM" and picture.mode == "I":  # Pillow widens a 16-bit PGM
            values = values.astype(np.uint16)
        return values, picture.has_transparency_data and values == picture.info["transparency"]
    samples, hidden = Rows(picture, to_srgb=False)[:], np.False_
    if picture.has_transparency_data:
        samples, hidden = samples[..., :-1], samples[..., -1:] == 0
    return _gray_if_equal(samples, is_depth), hidden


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
