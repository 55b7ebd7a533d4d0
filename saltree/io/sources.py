"""Pictures and saved graphs, where either will do."""

import os
from pathlib import Path
from typing import TypeGuard

from saltree._internal.files import PathLike
from saltree._internal.types import Bytes
from saltree.graph import Hierarchy
from saltree.image import ImageLike, read_image
from saltree.image.streams import is_file, opened
from saltree.io.archive import SUFFIX, load


def is_graph_file(source: object) -> TypeGuard[PathLike]:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == SUFFIX


def read_source(source: ImageLike | Hierarchy) -> Bytes | Hierarchy:
    """Return the pixels of a picture, or a hierarchy, which can be a saved one."""
    if isinstance(source, Hierarchy):
        return source
    if is_file(source) and not isinstance(source, str | os.PathLike):
        with opened(source) as stream:  # once, since a pipe cannot be read again
            is_zip = stream.read(2) == b"PK"
            return load(stream) if is_zip else read_image(stream)
    return load(source) if is_graph_file(source) else read_image(source)
