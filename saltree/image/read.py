"""The one place where pictures enter: files, PIL images and arrays."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from saltree._files import PathLike
from saltree._types import Array, Bytes, Floats
from saltree.errors import ImageError

ImageLike = PathLike | Image.Image | Array

MAX_PIXELS = 500_000_000

# Pillow's own conversion clips these modes to white instead of scaling them.
_DEEP_GRAY = {"I;16", "I;16L", "I;16B", "I;16N", "I", "F"}
_FULL_RANGE = {"b": 1, "f": 1, "u1": 255, "u2": 65535}


def read_image(image: ImageLike) -> Bytes:
    """Return a picture as upright 8-bit RGB, H x W x 3. Transparency is laid over white.

    Parameters
    ----------
    image : path, PIL image or array
        An array is H x W or H x W x C with 1 to 4 channels (gray, gray and alpha, RGB, RGBA), of
        bool, uint8, uint16, or floats in 0-1. It is never changed.
    """
    color, alpha = _color_and_alpha(image)
    if alpha is None:
        return color
    canvas = Image.new("RGB", color.shape[1::-1], "white")
    canvas.paste(Image.fromarray(color), mask=Image.fromarray(alpha))
    return np.asarray(canvas)


def read_rgba(image: ImageLike) -> Bytes:
    """Return a picture as upright 8-bit RGBA, H x W x 4, with its own transparency."""
    color, alpha = _color_and_alpha(image)
    return np.dstack([color, np.full(color.shape[:2], 255, np.uint8) if alpha is None else alpha])


def read_gray(image: ImageLike) -> Floats:
    """Return a map or mask as upright H x W floats in 0-1. Transparency is laid over black.

    Color channels are averaged, and 16-bit or float values keep their precision.
    """
    with _naming(image):
        samples = _samples(image)
        full_range = _full_range(samples)
    color, alpha = _split_alpha(samples)
    gray: Floats = (color[..., 0] if color.shape[2] == 1 else color.mean(axis=2)) / full_range
    if alpha is not None:
        gray = gray * (alpha / full_range)
    return gray.astype(np.float64, copy=False)


def _color_and_alpha(image: ImageLike) -> tuple[Bytes, Bytes | None]:
    with _naming(image):
        samples = _samples(image)
        full_range = _full_range(samples)
    if samples.dtype != np.uint8:
        scaled = np.multiply(samples, 255 / full_range, dtype=np.float32)
        samples = np.rint(scaled, out=scaled).astype(np.uint8)
    color, alpha = _split_alpha(samples)
    return np.ascontiguousarray(np.broadcast_to(color, (*color.shape[:2], 3))), alpha


def _split_alpha(samples: Array) -> tuple[Array, Array | None]:
    if samples.shape[2] in (2, 4):
        return samples[..., :-1], samples[..., -1]
    return samples, None


@contextmanager
def _naming(image: ImageLike) -> Iterator[None]:
    """Put the file's name before the cause of a failure."""
    try:
        yield
    except ImageError as error:
        if isinstance(image, str | os.PathLike):
            raise ImageError(f"{os.fspath(image)}: {error}") from error.__cause__
        raise


def _samples(image: ImageLike) -> Array:
    """Return H x W x C samples of any depth."""
    if isinstance(image, str | os.PathLike | Image.Image):
        samples = _decode(image)
    elif hasattr(image, "__array__"):
        samples = np.asarray(image)
    else:
        raise ImageError(f"expected a path, a PIL image or an array; got {type(image).__name__}")
    shape = samples.shape
    if samples.size == 0:
        raise ImageError(f"the image is empty: its shape is {shape}")
    if samples.ndim not in (2, 3):
        raise ImageError(f"an image is H x W or H x W x C; got shape {shape}")
    if samples.ndim == 3 and shape[2] > 4:
        hint = "; channels seem to come first, so use np.moveaxis(image, 0, -1)" * (shape[0] <= 4)
        raise ImageError(f"an image has 1 to 4 channels on its last axis; got shape {shape}{hint}")
    _check_size(*shape[:2])
    return samples.reshape(*shape[:2], -1)


def _check_size(height: int, width: int) -> None:
    if height * width > MAX_PIXELS:
        raise ImageError(f"{width} x {height} is past the limit of {MAX_PIXELS:,} pixels")


def _decode(image: PathLike | Image.Image) -> Array:
    try:
        if isinstance(image, Image.Image):
            return _upright_samples(ImageOps.exif_transpose(image))
        with Image.open(image) as opened:
            _check_size(opened.height, opened.width)
            ImageOps.exif_transpose(opened, in_place=True)
            return _upright_samples(opened)
    except ImageError:
        raise
    except UnidentifiedImageError as error:
        raise ImageError("not an image, or in a format that Pillow cannot read") from error
    except (OSError, SyntaxError, ValueError, EOFError, Image.DecompressionBombError) as error:
        raise ImageError(getattr(error, "strerror", None) or f"cannot decode: {error}") from error


def _upright_samples(picture: Image.Image) -> Array:
    if picture.mode in _DEEP_GRAY:
        return _deep_gray_samples(picture)
    mode = "L" if picture.mode in ("1", "L", "LA") else "RGB"
    if picture.has_transparency_data:
        mode += "A"
    return np.asarray(picture if picture.mode == mode else picture.convert(mode))


def _deep_gray_samples(picture: Image.Image) -> Array:
    gray = np.asarray(picture)
    if picture.mode == "F":
        return gray
    if gray.min() < 0 or gray.max() > 65535:
        raise ImageError("32-bit integer pixels outside 0-65535 have no known range")
    gray = gray.astype(np.uint16)
    if "transparency" not in picture.info:
        return gray
    return np.dstack([gray, (gray != picture.info["transparency"]) * np.uint16(65535)])


def _full_range(samples: Array) -> int:
    """Return the value that stands for white."""
    kind = samples.dtype.kind
    full_range = _FULL_RANGE.get(f"u{samples.itemsize}" if kind == "u" else kind)
    if full_range is None:
        raise ImageError(
            f"{samples.dtype} pixels have no known range; use bool, uint8, uint16 or floats in 0-1"
        )
    if kind == "f":
        low, high = samples.min(), samples.max()
        if not np.isfinite([low, high]).all():
            raise ImageError("the image holds NaN or infinite values")
        if low < -1e-6 or high > 1 + 1e-6:  # resampling leaves rounding errors
            raise ImageError(
                f"float pixels must lie in 0-1, and these span {low:g} to {high:g}; "
                "divide by 255 if that is their range"
            )
    return full_range
