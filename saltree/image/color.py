"""sRGB to CIELab (D65), with the constants of scikit-image."""

import numpy as np

from saltree._jit import kernel
from saltree._types import Bytes, Floats

_CODES = np.arange(256) / 255
_LINEAR = np.where(_CODES > 0.04045, ((_CODES + 0.055) / 1.055) ** 2.4, _CODES / 12.92)
_XYZ = np.array(
    [[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]]
) / np.array([[0.95047], [1.0], [1.08883]])


def rgb_to_lab(rgb: Bytes) -> Floats:
    """Convert H x W x 3 uint8 to float32 Lab planes, 3 x H x W."""
    pixels = np.ascontiguousarray(rgb).reshape(-1, 3)
    pixels.flags.writeable = False  # one array type, so one compilation
    lab = _convert(pixels, _LINEAR.astype(np.float32), _XYZ.astype(np.float32))
    return lab.reshape(3, *rgb.shape[:2])


@kernel
def _convert(pixels: Bytes, linear: Floats, xyz: Floats) -> Floats:
    lab = np.empty((3, len(pixels)), np.float32)
    first, second, third = lab[0], lab[1], lab[2]
    # The table lookups have a loop of their own, so that the arithmetic below can use SIMD.
    for i in range(len(pixels)):
        first[i] = linear[pixels[i, 0]]
        second[i] = linear[pixels[i, 1]]
        third[i] = linear[pixels[i, 2]]
    (xr, xg, xb), (yr, yg, yb), (zr, zg, zb) = xyz[0], xyz[1], xyz[2]
    for i in range(len(pixels)):
        r, g, b = first[i], second[i], third[i]
        x = _compress(xr * r + xg * g + xb * b)
        y = _compress(yr * r + yg * g + yb * b)
        z = _compress(zr * r + zg * g + zb * b)
        first[i] = np.float32(116) * y - np.float32(16)
        second[i] = np.float32(500) * (x - y)
        third[i] = np.float32(200) * (y - z)
    return lab


@kernel
def _compress(t: np.float32) -> np.float32:
    # Two steps of Halley's method give the cube root to float32 precision, and vectorize.
    root: np.float32 = np.float32(0.85) * np.sqrt(np.sqrt(t))
    for _ in range(2):
        cube = root * root * root
        root *= (cube + t + t) / (cube + cube + t)
    return root if t > np.float32(0.008856) else np.float32(7.787) * t + np.float32(16 / 116)
