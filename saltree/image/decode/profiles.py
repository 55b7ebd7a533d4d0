"""From a picture's own color space to sRGB."""

import io
from collections.abc import Callable
from functools import lru_cache
from operator import methodcaller
from typing import NamedTuple

import numpy as np
from PIL import Image

from saltree._internal.types import Array, Floats
from saltree.image.samples import bands

# HEIF can name its color space by the codes of ITU-T H.273. These are x and y of the primaries.
_SRGB = (0.64, 0.33), (0.30, 0.60), (0.15, 0.06)
_PRIMARIES = {
    9: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),  # BT.2020
    12: ((0.680, 0.320), (0.265, 0.690), (0.150, 0.060)),  # Display P3
}
_D65 = 0.3127, 0.3290
_PQ, _HLG = 16, 18
_WHITE_NITS = 203  # of paper in an HDR picture
_KNEE = 0.75
_TABLE_SIZE = 52


class Conversion(NamedTuple):
    input_mode: str
    apply: Callable[[Image.Image], Image.Image]


def conversion_to_srgb(picture: Image.Image, mode: str) -> Conversion | None:
    """Return what gives a picture's colors as sRGB in `mode`, or None if they are already.

    The mode is L, LA, RGB or RGBA.
    """
    if profile := picture.info.get("icc_profile"):
        return _from_icc(profile, "CMYK" if picture.mode == "CMYK" else mode, mode)
    codes = picture.info.get("nclx_profile") or {}
    primaries, transfer = codes.get("color_primaries"), codes.get("transfer_characteristics")
    if mode.startswith("RGB") and (primaries in _PRIMARIES or transfer in (_PQ, _HLG)):
        return _from_codes(primaries, transfer, mode)
    return None


def convert_to_srgb(colors: Array, profile: bytes) -> None:
    """Convert H x W x 1 or H x W x 3 colors in place, and in their own depth, as Pillow cannot."""
    mode, space = ("RGB", "rgb") if colors.shape[2] == 3 else ("L", "gray")
    if _from_icc(profile, mode, mode) is None:
        return
    from imagecodecs import cms_profile, cms_transform

    for rows in bands(colors.shape):
        band = np.ascontiguousarray(colors[rows] if mode == "RGB" else colors[rows, :, 0])
        srgb = cms_transform(
            band, profile, cms_profile("srgb"), colorspace=space, outcolorspace="rgb"
        )
        colors[rows] = srgb.clip(0, 1 if srgb.dtype.kind == "f" else None)[..., : colors.shape[2]]


@lru_cache(maxsize=8)
def _from_icc(profile: bytes, source: str, target: str) -> Conversion | None:
    """Return None for sRGB itself, and for a profile that viewers would ignore as unusable."""
    from PIL import ImageCms

    is_gray = source in ("L", "LA")
    modes = ("L", "RGB") if is_gray else (source, target)
    try:
        srgb = ImageCms.createProfile("sRGB")
        transform = ImageCms.buildTransform(io.BytesIO(profile), srgb, *modes)
    except ImageCms.PyCMSError:
        return None
    apply: Callable[[Image.Image], Image.Image] = transform.apply
    if is_gray:
        tones = np.asarray(apply(Image.frombytes("L", (256, 1), bytes(range(256)))))[0, :, 1]
        table = [*tones.tolist(), *range(256)][: 256 * len(source)]  # alpha stays as it is
        apply = methodcaller("point", table)
    if source == target:
        lattice = (np.indices((16, 16, 16), np.uint8) * np.uint8(17)).reshape(3, 64, 64)
        probe = Image.fromarray(np.dstack(list(lattice))).convert(source)
        if np.abs(np.asarray(apply(probe), int) - np.asarray(probe)).max() <= 1:
            return None
    return Conversion(source, apply)


@lru_cache(maxsize=8)
def _from_codes(primaries: int, transfer: int, mode: str) -> Conversion:
    from PIL.ImageFilter import Color3DLUT

    signal = np.indices((_TABLE_SIZE,) * 3).reshape(3, -1)[::-1].T / (_TABLE_SIZE - 1)
    matrix = np.linalg.solve(_to_xyz(_SRGB), _to_xyz(_PRIMARIES.get(primaries, _SRGB)))
    light = (_light(signal, transfer) @ matrix.T).clip(0)
    if transfer in (_PQ, _HLG):  # bend highlights toward white, where clipping would erase them
        over = (light - _KNEE).clip(0)
        light += over / (1 + over / (1 - _KNEE)) - over
    light = light.clip(0, 1)
    srgb = np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)
    table = Color3DLUT(_TABLE_SIZE, srgb.astype(np.float32))
    return Conversion(mode, lambda band: band.filter(table))


def _light(signal: Floats, transfer: int) -> Floats:
    """Return linear light, with white at 1. The HDR curves are those of ITU-R BT.2100."""
    if transfer == _PQ:
        root = signal ** (1 / 78.84375)
        nits = 1e4 * ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** 6.277395
    elif transfer == _HLG:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        scene = np.where(signal > 0.5, bright, signal**2 / 3)
        nits = 1e3 * scene * (scene @ [0.2627, 0.6780, 0.0593])[:, None] ** 0.2
    else:
        return np.where(signal > 0.04045, ((signal + 0.055) / 1.055) ** 2.4, signal / 12.92)
    return np.asarray(nits / _WHITE_NITS)


def _to_xyz(primaries: tuple[tuple[float, float], ...]) -> Floats:
    x, y = np.array([*primaries, _D65]).T
    xyz = np.array([x, y, 1 - x - y]) / y
    return np.asarray(xyz[:, :3] * np.linalg.solve(xyz[:, :3], xyz[:, 3]))
