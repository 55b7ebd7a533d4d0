"""Pictures and saved graphs, where either will do."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, TypeGuard

from saltree._internal.files import PathLike
from saltree._internal.options import check_flag
from saltree.graph import Hierarchy
from saltree.image import ImageLike, Layers, Picture
from saltree.image.decode.sources import is_file, opened
from saltree.image.layers import read_layers
from saltree.io.archive import SUFFIX, load


def is_graph_file(source: object) -> TypeGuard[PathLike]:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == SUFFIX


def read_source(
    source: ImageLike | Hierarchy, layers: Layers | None = None, transparency: bool | None = None
) -> Picture | Hierarchy:
    """Read a picture or a saved graph, and add layers. A graph that gets some is a copy."""
    check_flag("transparency", transparency, optional=True)
    if is_graph_file(source):
        source = load(source)
    elif is_file(source) and not isinstance(source, str | os.PathLike):
        with opened(source) as stream:  # once, since a pipe cannot be read again
            is_graph = stream.read(2) == b"PK"
            source = load(stream) if is_graph else Picture.read(stream, transparency=transparency)
    if not isinstance(source, Hierarchy):
        return Picture.read(source, layers, transparency)
    if added := read_layers(layers, source.image_shape):
        source = source.copy()
        source.graph["picture"] = source.picture.with_layers(added)
    return source


def with_layers(
    source: ImageLike | Hierarchy, layers: Layers | None = None, *, transparency: bool | None = None
) -> Any:
    """Return a picture or a hierarchy with named layers, such as depth, beside its colors.

    Parameters
    ----------
    source : picture, Hierarchy, or the path of a saved one
        It is not changed. Its own layers stay, unless a new one has the same name.
    layers : dict, optional
        By name, an array of H x W or H x W x C numbers, a PIL image, or a file: a picture, a TIFF
        of any type, a PFM or a .npy. Values keep their units, and NaN and infinity mean unknown;
        `saltree.image.LayerSource` names another such value. A layer covers the upright picture,
        at any size that has its aspect ratio.
    transparency : bool, optional
        Whether the last of a picture's two or four channels is alpha. If not, all of them are kept
        as the layer ``"channels"``. By default its values decide.

    Returns
    -------
    Picture or Hierarchy
        For a picture, a `saltree.image.Picture`, which every function takes as a picture and NumPy
        as its RGB array. For a hierarchy, one with the same regions, and the layers at the working
        size in ``h.picture.layers``.

    Raises
    ------
    ImageError
        If a layer cannot be read, or has another aspect ratio.

    Notes
    -----
    - Hidden entries of a masked array, pixels of alpha 0 and a GeoTIFF's no-data value are unknown
      too.
    - A color picture gives three channels, or one if they are equal. It is refused if they differ
      and the name contains "depth", since the colors of a color map have no order.
    - The aspect ratio must agree to within a pixel or 1%. Each working pixel gets the mean of the
      known values that it covers.
    - The EXIF orientation of the layer's own file is applied, but not that of the photo.
    - Copies, crops and flips of the result carry the layers. The result of arithmetic does not.

    Examples
    --------
    >>> import numpy as np, saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 10, working_size=50)
    >>> saltree.with_layers(h, {"depth": np.ones((200, 300))}).picture.layers["depth"].shape
    (40, 61)
    """
    return read_source(source, layers, transparency)
