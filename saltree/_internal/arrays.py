"""Arrays and tensors, as users pass them."""

from typing import Any

import numpy as np

from saltree._internal.types import Array


def as_array(values: Any) -> Array:
    """Like `np.asarray`, but also for a PyTorch tensor on any device or with gradients."""
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        if values.is_floating_point() and values.element_size() < 4:  # NumPy has no bfloat16
            values = values.float()
    return np.asarray(values)


def finite_numbers(values: Any, count: int) -> Array | None:
    """Return so many finite numbers as floats, and None for anything else."""
    try:
        array = np.asarray(values)
    except (TypeError, ValueError):
        return None
    is_right = array.shape == (count,) and array.dtype.kind in "biuf" and np.isfinite(array).all()
    return array.astype(np.float64) if is_right else None
