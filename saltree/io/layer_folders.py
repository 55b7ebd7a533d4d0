"""Pairing each picture with its file in each folder of layers."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from saltree.errors import DatasetError, OptionError
from saltree.image.layers import LayerSource, layer_sources
from saltree.io.pairing import Files, find_layers, pairing_name, partners
from saltree.io.sources import SourceReader

#: For each layer's name, its folder or files.
LayerFolders: TypeAlias = Mapping[str, Files | LayerSource]


def folders_of(layers: LayerFolders | None) -> list[Path]:
    """Return the layers that are given as one folder or file."""
    return SourceReader(layer_sources(layers)).files


def source_reader(
    source: Path, layers: LayerFolders | None, transparency: bool | None
) -> SourceReader:
    """Like `source_readers`, for one file."""
    return source_readers({source: pairing_name(Path(source.name))}, layers, transparency)[source]


def source_readers(
    names: Mapping[Path, str], layers: LayerFolders | None, transparency: bool | None
) -> dict[Path, SourceReader]:
    """Return for each picture or saved graph the reader that adds the layers of its name.

    Raises
    ------
    DatasetError
        If a picture lacks one of its layers.
    """
    found: dict[Path, dict[str, LayerSource]] = {path: {} for path in names}
    for name, layer in layer_sources(layers).items():
        is_array = hasattr(layer.source, "__array__")
        if is_array or not isinstance(layer.source, os.PathLike | Iterable):
            raise OptionError(f"for files, the layer {name!r} is a folder, or the paths of files")
        files = partners(names, find_layers(layer.source), f"layer {name!r}", role=name)
        for path, file in files.items():
            if file.resolve() == path.resolve():
                raise DatasetError(
                    f"{path} would be its own layer {name!r}; keep layers in a folder of their own"
                )
            found[path][name] = replace(layer, source=file)
    return {path: SourceReader(own, transparency) for path, own in found.items()}
