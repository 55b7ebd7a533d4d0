"""Pictures and saved graphs, where either will do."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeGuard

from saltree._internal.files import PathLike
from saltree._internal.options import check_flag
from saltree._internal.types import Bytes
from saltree.graph import Hierarchy
from saltree.image import ImageLike, Layers, LayerSource
from saltree.image.layer_sources import layer_sources, read_layers
from saltree.image.layered import read_layered
from saltree.image.streams import is_file, opened
from saltree.io.archive import SUFFIX, load


def is_graph_file(source: object) -> TypeGuard[PathLike]:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == SUFFIX


@dataclass(frozen=True)
class SourceReader:
    """Reads one picture or saved graph, and adds its layers."""

    layers: Mapping[str, LayerSource] = field(default_factory=dict, hash=False)
    transparency: bool | None = None

    def __post_init__(self) -> None:
        if self.transparency is not None:
            check_flag("transparency", self.transparency)

    @property
    def files(self) -> list[Path]:
        """The layers' files."""
        sources = (each.source for each in self.layers.values())
        return [Path(each) for each in sources if isinstance(each, str | os.PathLike)]

    def __call__(self, source: ImageLike | Hierarchy) -> Bytes | Hierarchy:
        if isinstance(source, Hierarchy):
            return self._added(source.copy()) if self.layers else source
        if is_graph_file(source):
            return self._added(load(source))
        if is_file(source) and not isinstance(source, str | os.PathLike):
            with opened(source) as stream:  # once, since a pipe cannot be read again
                if stream.read(2) == b"PK":
                    return self._added(load(stream))
                return read_layered(stream, self.layers, self.transparency)
        return read_layered(source, self.layers, self.transparency)

    def _added(self, h: Hierarchy) -> Hierarchy:
        if self.layers:
            h.graph["picture"] = h.picture.with_layers(read_layers(self.layers, h.image_shape))
        return h


def with_layers(
    source: ImageLike | Hierarchy,
    layers: Layers | None = None,
    *,
    transparency: bool | None = None,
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
    ndarray or Hierarchy
        For a picture, its RGB array with the attribute ``layers``, which any builder or model takes
        as a picture. For a hierarchy, one with the same regions, and the layers at the working
        size in ``h.picture.layers``.

    Raises
    ------
    ImageError
        If a layer cannot be read, or has another aspect ratio.

    Examples
    --------
    >>> import numpy as np, saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 10, working_size=50)
    >>> saltree.with_layers(h, {"depth": np.ones((200, 300))}).picture.layers["depth"].shape
    (40, 61)
    """
    return SourceReader(layer_sources(layers), transparency)(source)
