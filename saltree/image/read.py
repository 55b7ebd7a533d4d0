"""The one place where pictures enter: files, PIL images and arrays."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import Image

from saltree._internal.types import Array, Bytes, Floats
from saltree.errors import ImageError
from saltree.image.array_files import is_npy, read_npy
from saltree.image.channels import as_array, color_view, sort_channels
from saltree.image.compositing import as_gray, as_rgb, as_rgba, backdrop_for
from saltree.image.decode import Rows, check_size, decode, explaining
from saltree.image.samples import full_range
from saltree.image.streams import FileLike, file_name, is_file, opened

#: A path, a file's bytes, a binary file object, a PIL image or an array.
ImageLike = FileLike | Image.Image | Array


def read_image(image: ImageLike, *, transparency: bool | None = None) -> Bytes:
    """Return a picture as upright 8-bit sRGB, H x W x 3.

    Transparency is laid over white, or over black if the subject itself is white or pale.

    Parameters
    ----------
    image : path, bytes, binary file, PIL image or array
        A file is HEIC, .npy or any picture that Pillow reads. A file object is read from its
        start, and stays open. An array is H x W or H x W x C (gray, gray and alpha, RGB, RGBA), of
        bool, uint8, uint16, or floats in 0-1. It is never changed. Of a picture with other
        channels, this shows the first three; builders keep them all, as the layer "channels".
    transparency : bool, optional
        Whether the last of two or four channels is alpha. By default its values decide.

    Returns
    -------
    ndarray of uint8, H x W x 3
        The pixels, with no stretch. For an RGB array of uint8, a read-only view of it.

    Raises
    ------
    ImageError
        If it cannot be read. The message names the file and the cause.

    Examples
    --------
    >>> import numpy as np, saltree
    >>> saltree.read_image(np.array([[0.0, 1.0]])).tolist()
    [[[0, 0, 0], [255, 255, 255]]]
    """
    return read_colors(image, transparency)[0]


def read_colors(image: ImageLike, transparency: bool | None) -> tuple[Bytes, Array | None]:
    """Return what `read_image` does, and all channels of a picture that has more than colors."""
    samples, channels = color_samples(image, transparency)
    return as_rgb(samples, backdrop_for(samples)), channels


def read_rgba(image: ImageLike, *, transparency: bool | None = None) -> Bytes:
    """Return a picture as upright 8-bit RGBA, H x W x 4, with its own transparency.

    Parameters
    ----------
    image : path, bytes, binary file, PIL image or array
        Whatever `read_image` takes.
    transparency : bool, optional
        Whether the last of two or four channels is alpha. By default its values decide.

    Returns
    -------
    ndarray of uint8, H x W x 4
        A new array of sRGB and alpha. Alpha is 255 where the picture has none.

    Raises
    ------
    ImageError
        If it cannot be read. The message names the file and the cause.

    Examples
    --------
    >>> import saltree
    >>> saltree.image.read_rgba(saltree.demo_photo()).shape
    (400, 600, 4)
    """
    return as_rgba(color_samples(image, transparency)[0])


def read_gray(image: ImageLike) -> Floats:
    """Return a map or mask as upright H x W floats in 0-1. Transparency is laid over black.

    Color channels are averaged, and 16-bit or float values keep their precision.

    Parameters
    ----------
    image : path, bytes, binary file, PIL image or array
        As for `read_image`, with at most four channels. A color profile is ignored.

    Returns
    -------
    ndarray of float64, H x W
        0 for black and 1 for white.

    Raises
    ------
    ImageError
        If it cannot be read. The message names the file and the cause.

    Examples
    --------
    >>> import numpy as np, saltree
    >>> saltree.read_gray(np.array([[0, 51, 255]], np.uint8)).tolist()
    [[0.0, 0.2, 1.0]]
    """
    return as_gray(stored_samples(image))


def stored_samples(image: ImageLike) -> Rows | Array:
    """Return the checked H x W x C samples of a map or mask, without its color profile."""
    with naming(image):
        if isinstance(image, Image.Image):
            samples = decode(image, to_srgb=False)
        elif is_file(image):
            with explaining(), opened(image) as stream:
                samples = read_npy(stream) if is_npy(stream) else decode(stream, to_srgb=False)
        else:
            samples = as_array(image)
        return samples if isinstance(samples, Rows) else _checked(samples)


def color_samples(image: ImageLike, transparency: bool | None) -> tuple[Rows | Array, Array | None]:
    """Return checked colors and alpha of any depth, and all channels if there are others."""
    with naming(image):
        samples, is_data = sort_channels(image, transparency)
        if isinstance(samples, Rows):
            return samples, None
        return (color_view(samples), samples) if is_data else (_checked(samples), None)


@contextmanager
def naming(image: ImageLike) -> Iterator[None]:
    """Put the file's name before the cause of a failure."""
    try:
        yield
    except ImageError as error:
        if name := file_name(image):
            raise ImageError(f"{name}: {error}") from error.__cause__
        raise


def _checked(samples: Array) -> Array:
    shape = samples.shape
    if samples.size == 0:
        raise ImageError(f"the image is empty: its shape is {shape}")
    if samples.ndim not in (2, 3):
        raise ImageError(f"an image is H x W or H x W x C; got shape {shape}")
    if samples.ndim == 3 and shape[2] > 4:
        hint = "; channels seem to come first, so use np.moveaxis(image, 0, -1)" * (shape[0] <= 4)
        raise ImageError(
            f"a map or mask has 1 to 4 channels on its last axis; got shape {shape}{hint}"
        )
    check_size(*shape[:2])
    full_range(samples)
    if samples.dtype.kind == "f":
        low, high = samples.min(), samples.max()
        if not np.isfinite([low, high]).all():
            raise ImageError("the image holds NaN or infinite values")
        if low < -1e-6 or high > 1 + 1e-6:  # resampling leaves rounding errors
            raise ImageError(
                f"float pixels must lie in 0-1, and these span {low:g} to {high:g}; "
                "divide by 255 if that is their range"
            )
    return np.atleast_3d(samples)
