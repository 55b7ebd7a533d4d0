"""The one place where pictures enter: files, PIL images and arrays."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from PIL import Image

from saltree._internal.jit import frozen
from saltree._internal.types import Array, Bytes, Floats
from saltree.errors import ImageError
from saltree.image.bands import bands
from saltree.image.channels import as_array, color_view, sort_channels
from saltree.image.decode import Rows, check_size, decode
from saltree.image.samples import Samples, eight_bits, full_range, split_alpha
from saltree.image.streams import FileLike, file_name, is_file

#: A path, a file's bytes, a binary file object, a PIL image or an array.
ImageLike = FileLike | Image.Image | Array


def read_image(image: ImageLike, *, transparency: bool | None = None) -> Bytes:
    """Return a picture as upright 8-bit sRGB, H x W x 3. Transparency is laid over white.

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
    return as_rgb(samples), channels


def as_rgb(samples: Samples) -> Bytes:
    if isinstance(samples, np.ndarray) and samples.dtype == np.uint8 and samples.shape[2] == 3:
        return frozen(samples)  # the caller's own memory
    return in_bands(samples, over_white)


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
    return in_bands(color_samples(image, transparency)[0], _with_alpha)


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
    return in_bands(_samples(image, to_srgb=False), _over_black)


def in_bands(samples: Samples, convert: Callable[[Array], Array]) -> Array:
    first, *others = bands(samples.shape)
    converted = convert(samples[first])
    if not others:
        return np.require(converted, None, ["C", "W"])
    whole = np.empty((samples.shape[0], *converted.shape[1:]), converted.dtype)
    whole[first] = converted
    for rows in others:
        whole[rows] = convert(samples[rows])
    return whole


def over_white(samples: Array) -> Bytes:
    color, alpha = split_alpha(eight_bits(samples))
    if alpha is None:
        return _three_channels(color)
    canvas = Image.new("RGB", alpha.shape[::-1], "white")
    canvas.paste(Image.fromarray(_three_channels(color)), mask=Image.fromarray(alpha))
    return np.asarray(canvas)


def _with_alpha(samples: Array) -> Bytes:
    color, alpha = split_alpha(eight_bits(samples))
    opacity = np.full(color.shape[:2], 255, np.uint8) if alpha is None else alpha
    return np.dstack([_three_channels(color), opacity])


def _over_black(samples: Array) -> Floats:
    color, alpha = split_alpha(samples)
    white = full_range(samples)
    gray: Floats = (color[..., 0] if color.shape[2] == 1 else color.mean(axis=2)) / white
    if alpha is not None:
        gray = gray * (alpha / white)
    return gray.astype(np.float64, copy=False)


def _three_channels(color: Bytes) -> Bytes:
    return color if color.shape[2] == 3 else color.repeat(3, axis=2)


def _samples(image: ImageLike, *, to_srgb: bool) -> Rows | Array:
    """Return checked H x W x C samples of any depth."""
    with naming(image):
        if isinstance(image, Image.Image) or is_file(image):
            samples = decode(image, to_srgb=to_srgb)
            return samples if isinstance(samples, Rows) else _checked(samples)
        return _checked(as_array(image))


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
