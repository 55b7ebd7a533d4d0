"""Small steps on arrays and lists that several parts share."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from saltree._internal.types import Array, Bools, Ints

T = TypeVar("T")


def as_array(values: Any) -> Array:
    """Like `np.asarray`, but also for a PyTorch tensor on any device or with gradients."""
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        if values.is_floating_point() and values.element_size() < 4:  # NumPy has no bfloat16
            values = values.float()
    return np.asarray(values)


def grown(pixels: Bools, reach: int) -> Bools:
    """Return the pixels within so many rows and columns of these. SciPy takes ten times as long."""
    pixels = pixels.copy()
    for view in (pixels, pixels.T) * reach:
        view[1:] |= view[:-1]
        view[:-1] |= view[1:]
    return pixels


def numbered(values: Array) -> tuple[Ints, Array]:
    """Number the distinct values of an image from 0, in ascending order. Also return those."""
    flat = values.ravel()
    # Labels come in runs, which leaves little to sort.
    starts = np.append(0, np.flatnonzero(flat[1:] != flat[:-1]) + 1)
    distinct, numbers = np.unique(flat[starts], return_inverse=True)
    return numbers.repeat(np.diff(starts, append=len(flat))).reshape(values.shape), distinct


def sample(items: Sequence[T], size: int) -> list[T]:
    """Return at most so many items, evenly spread."""
    count = min(size, len(items))
    return [items[k * len(items) // count] for k in range(count)]


def finite_array(values: object) -> Array | None:
    """Return finite numbers as an array, and None for anything else."""
    try:
        array = np.asarray(values)
    except (TypeError, ValueError):  # ragged, or no array at all
        return None
    return array if array.dtype.kind in "biuf" and np.isfinite(array).all() else None


def finite_numbers(values: Any, count: int) -> Array | None:
    """Return so many finite numbers as floats, and None for anything else."""
    array = finite_array(values)
    return array.astype(np.float64) if array is not None and array.shape == (count,) else None
