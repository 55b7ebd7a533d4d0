"""Weights and weighted means that stay finite and fast in float32."""

import numpy as np

from saltree._internal.types import Floats

#: Keeps a division or a logarithm away from 0.
EPSILON = 1e-9
# Smaller weights would multiply to subnormal floats, which are slow.
_LEAST_EXPONENT = -30
_LEAST_TOTAL_WEIGHT = np.float32(1e-20)


def floored_exp(exponents: Floats) -> Floats:
    return np.exp(np.maximum(exponents, _LEAST_EXPONENT))


def weighted_mean(weights: Floats, values: Floats) -> Floats:
    """Return the mean of `values` under each row of weights, and 0 for a row of zeros."""
    sums: Floats = weights @ values.astype(weights.dtype)
    return (sums.T / (weights.sum(axis=1) + _LEAST_TOTAL_WEIGHT)).T
