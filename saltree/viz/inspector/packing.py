"""Data and images as compact text, which web/unpack.js reads."""

import base64
import json
import zlib
from typing import Any

import numpy as np

from saltree._internal.types import Array


def pack(data: Any) -> str:
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    # On digits, the default level takes four times as long to save a tenth.
    return _deflated(text.encode(), level=2)


def pack_raster(values: Array) -> dict[str, Any]:
    """Pack an image of whole numbers from 0 up, without loss."""
    size = np.min_scalar_type(int(values.max())).itemsize
    changes = values.astype(f"<u{size}")
    changes[1:] ^= changes[:-1].copy()  # within a region, a row repeats the one above
    return {"shape": values.shape, "size": size, "changes": _deflated(changes.tobytes())}


def _deflated(contents: bytes, level: int = zlib.Z_DEFAULT_COMPRESSION) -> str:
    return base64.b64encode(zlib.compress(contents, level)).decode()
