"""What any backbone must give."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from saltree._internal.types import Bytes, Floats
from saltree.errors import CueError

#: Any function from an H x W x 3 array of uint8 to an array or tensor of rows x columns x features.
Backbone: TypeAlias = Callable[[Bytes], Any]


def feature_grid(backbone: Backbone, rgb: Bytes) -> Floats:
    """Run a backbone on a copy of a picture, and check its result."""
    grid = backbone(rgb.copy())
    grid = np.asarray(grid.detach().cpu().float() if hasattr(grid, "detach") else grid)
    if grid.ndim != 3 or not grid.size or grid.dtype.kind not in "biuf":
        raise CueError(f"a backbone gives rows x columns x features; got shape {grid.shape}")
    rows, columns, features = grid.shape
    # A grid is square or shaped like its picture, which is how swapped axes give themselves away.
    shapes = np.log([1, rgb.shape[0] / rgb.shape[1]])
    last, first = (abs(np.log(r) - shapes).min() for r in (rows / columns, columns / features))
    if first < 0.2 < last or (last > 0.05 and first < 1e-9):
        raise CueError(
            f"the backbone gave shape {grid.shape}, in which the features seem to come first; "
            "move them to the last axis"
        )
    if not np.isfinite(grid).all():
        raise CueError("the backbone gave NaN or infinite features")
    return grid.astype(np.float32, copy=False)
