"""Stretching values to 0-1."""

import numpy as np

from saltree._internal.types import Floats


def min_max(values: Floats, reference: Floats) -> Floats:
    """Scale each column so that `reference` would span 0-1. Where it is constant, give 0."""
    low, span = value_range(reference)
    scaled: Floats = np.divide(values - low, span, np.zeros_like(values), where=span > 0)
    return scaled


def value_range(values: Floats) -> tuple[Floats, Floats]:
    """Return each column's minimum, and how far above it the maximum is."""
    low, high = values.min(axis=0), values.max(axis=0)
    # Differences at the level of rounding are no contrast, and must not be stretched into one.
    varies = high - low > 64 * np.finfo(values.dtype).eps * np.maximum(abs(low), abs(high))
    return low, (high - low) * varies
