"""sRGB to CIELab (D65), with the constants of scikit-image."""

import numpy as np

from saltree._internal.jit import frozen, in_place_kernel
from saltree._internal.types import Bytes, Floats

# With skimage.color.rgb2lab instead, "soh" takes nearly a third longer.
_CODES = np.arange(256) / 255
_LINEAR = np.where(_CODES > 0.04045, ((_CODES + 0.055) / 1.055) ** 2.4, _CODES / 12.92)
_XYZ = np.array(
    [[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]]
) / np.array([[0.95047], [1.0], [1.08883]])


def rgb_to_lab(rgb: Bytes) -> Floats:
    """Convert H x W x 3 uint8 to float32 Lab planes, 3 x H x W."""
    lab = np.empty((3, *rgb.shape[:2]), np.float32)
    weights = tuple(_XYZ.astype(np.float32).ravel())
    _convert(frozen(rgb).reshape(-1, 3), _LINEAR.astype(np.float32), weights, lab.reshape(3, -1))
    return lab


@in_place_kernel
def _convert(pixels: Bytes, linear: Floats, xyz: tuple[float, ...], lab: Floats) -> None:
    xr, xg, xb, yr, yg, yb, zr, zg, zb = xyz
    for i in range(len(pixels)):
        r, g, b = linear[pixels[i, 0]], linear[pixels[i, 1]], linear[pixels[i, 2]]
        lab[0, i] = xr * r + xg * g + xb * b
        lab[1, i] = yr * r + yg * g + yb * b
        lab[2, i] = zr * r + zg * g + zb * b
    for plane in range(3):
        _compress(lab[plane])
    for i in range(len(pixels)):
        x, y, z = lab[0, i], lab[1, i], lab[2, i]
        lab[0, i] = np.float32(116) * y - np.float32(16)
        lab[1, i] = np.float32(500) * (x - y)
        lab[2, i] = np.float32(200) * (y - z)


@in_place_kernel
def _compress(values: Floats) -> None:
    for i in range(len(values)):
        t = values[i]
        # Two steps of Halley's method give the cube root to float32 precision, and use SIMD.
        root = np.float32(0.85) * np.sqrt(np.sqrt(t))
        for _ in range(2):
            cube = root * root * root
            root *= (cube + t + t) / (cube + cube + t)
        line = np.float32(7.787) * t + np.float32(16 / 116)
        values[i] = root if t > np.float32(0.008856) else line
