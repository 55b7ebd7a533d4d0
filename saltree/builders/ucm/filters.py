"""Small oriented filters, and the change between a lattice and one twice as coarse."""

import numpy as np

from saltree._internal.jit import summing_kernel
from saltree._internal.types import Array, Bytes, Floats, Ints

N_ORIENTATIONS = 8
# A contour's angle is counterclockwise from the horizontal. Its normal is (cos, sin) in (y, x).
ANGLES = np.arange(N_ORIENTATIONS) * np.pi / N_ORIENTATIONS
# Kernels walk flattened planes in blocks of this length: long for SIMD, short for the cache.
BLOCK = 1024


def rotated_window(radius: int) -> tuple[Floats, Floats]:
    """Return each window pixel's distance along and across a contour of each orientation."""
    rows, columns = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    cos, sin = np.cos(ANGLES)[:, None, None], np.sin(ANGLES)[:, None, None]
    return columns * cos - rows * sin, rows * cos + columns * sin


def mirror(planes: Array, margin: int) -> Array:
    """Extend the last two axes by reflection."""
    margins = [(0, 0)] * (planes.ndim - 2) + [(margin, margin)] * 2
    return np.pad(planes, margins, "symmetric")


def correlate(plane: Floats, filters: Floats) -> Floats:
    """Apply each of a stack of square filters to a plane. Zero taps cost nothing."""
    height, width = plane.shape
    padded = mirror(np.ascontiguousarray(plane, np.float32), filters.shape[1] // 2)
    responses = np.zeros((len(filters), height, padded.shape[1]), np.float32)
    for taps, response in zip(filters, responses, strict=True):
        rows, columns = np.nonzero(taps)
        _add_taps(
            padded.ravel(),
            rows * padded.shape[1] + columns,
            taps[rows, columns].astype(np.float32),
            response.ravel()[: response.size - padded.shape[1] + width],
        )
    return responses[..., :width]


@summing_kernel
def _add_taps(source: Floats, offsets: Ints, taps: Floats, response: Floats) -> None:
    for start in range(0, len(response), BLOCK):
        block = response[start : start + BLOCK]
        for tap in range(len(taps)):
            shifted, weight = source[start + offsets[tap] :], taps[tap]
            for i in range(len(block)):
                block[i] += weight * shifted[i]


def halve(planes: Bytes) -> Bytes:
    """Average cells of 2 x 2. An odd last row or column counts twice."""
    even = np.pad(planes, [(0, 0), *((0, side % 2) for side in planes.shape[1:])], "edge")
    rows = np.add(even[:, ::2], even[:, 1::2], dtype=np.uint16)
    return np.asarray((rows[..., ::2] + rows[..., 1::2] + 2) >> 2, np.uint8)


def add_doubled(fine: Floats, coarse: Floats) -> None:
    """Interpolate planes from the lattice of `halve` bilinearly, and add them to `fine`."""
    for axis in (1, 2):
        near, is_odd = np.divmod(np.arange(fine.shape[axis]), 2)
        far = near + 2 * is_odd - 1
        coarse = 0.75 * coarse.take(near, axis) + 0.25 * coarse.take(far, axis, mode="clip")
    fine += coarse
