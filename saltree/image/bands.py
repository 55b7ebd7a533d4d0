"""Working on a large picture a few rows at a time."""

import math

_PIXELS_PER_BAND = 1 << 19


def bands(shape: tuple[int, ...]) -> list[slice]:
    """Split the rows, so that the temporary arrays of a large picture stay small."""
    step = max(1, _PIXELS_PER_BAND // math.prod(shape[1:2]))
    return [slice(top, top + step) for top in range(0, shape[0], step)]
