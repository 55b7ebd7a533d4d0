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
