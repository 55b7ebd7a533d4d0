"""Parts of a picture that show no object, which teach a model to find nothing."""

import numpy as np

from saltree._internal.types import Bools


def empty_margin(mask: Bools) -> tuple[slice, slice] | None:
    """Return a picture-shaped part of the widest margin beside the object, if that is large."""
    options = []
    for axis, size in enumerate(mask.shape):
        filled = np.flatnonzero(mask.any(axis=1 - axis))
        for start, stop in ((0, filled[0]), (filled[-1] + 1, size)) if len(filled) else ():
            length = min(mask.shape[1 - axis], (stop - start) * 3 // 2)
            middle = (mask.shape[1 - axis] - length) // 2
            across, along = slice(start, stop), slice(middle, middle + length)
            options.append((stop - start, (across, along) if axis == 0 else (along, across)))
    width, margin = max(options, key=lambda option: option[0], default=(0, None))
    return margin if width >= min(mask.shape) / 3 else None
