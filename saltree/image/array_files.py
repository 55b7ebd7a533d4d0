"""Files that hold more than Pillow reads: .npy, and TIFFs of any type and number of channels."""

import math
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from saltree._internal.types import Array
from saltree.errors import ImageError
from saltree.image.decode import MAX_PIXELS
from saltree.image.formats import load_pixels, open_picture

NPY = ".npy"
MAX_VALUES = 4 * MAX_PIXELS

_GDAL_NODATA = 42113
_TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_GRAY, _RGB = 1, 2  # TIFF's photometric interpretations
_ORIENTATION = 274


def is_npy(stream: IO[bytes]) -> bool:
    return _start(stream, 6) == b"\x93NUMPY"


def read_npy(stream: IO[bytes]) -> Array:
    """Read an array of numbers. Pickled objects are refused, since loading them runs code."""
    shape, dtype = _npy_header(stream)
    if dtype.kind not in "biuf":
        raise ImageError(f"expected an array of real numbers; it holds {dtype}")
    _check_count(shape)
    stream.seek(0)
    return np.asarray(np.load(stream, allow_pickle=False))


def holds_channels(path: Path) -> bool:
    """Whether a file is a .npy of numbers on three axes, and so no table or list."""
    if path.suffix.lower() == NPY and path.is_file():
        # A damaged header fails in Python's own parser, which raises all kinds.
        with suppress(Exception), path.open("rb") as stream:
            shape, dtype = _npy_header(stream)
            return len(shape) == 3 and dtype.kind in "biuf"
    return False


def _npy_header(stream: IO[bytes]) -> tuple[tuple[int, ...], np.dtype[Any]]:
    npy: Any = np.lib.format
    stream.seek(0)
    is_first = npy.read_magic(stream) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0)(stream)
    return shape, dtype


class Tiff(NamedTuple):
    """The gray or RGB planes of a TIFF, before they are decoded."""

    stream: IO[bytes]
    series: list[Any]

    @property
    def _page(self) -> Any:
        return self.series[0].keyframe

    @property
    def _is_stack(self) -> bool:
        return bool(sum(each.size for each in self.series) > self._page.size)

    @property
    def may_have_alpha(self) -> bool:
        """Whether its last channel is marked as alpha, which some writers do to any fourth."""
        return not self._is_stack and any(self._page.extrasamples[-1:])

    @property
    def is_colors(self) -> bool:
        """Whether it is gray or RGB, with or without alpha, of a type that Pillow reads whole."""
        page = self._page
        n_colors = page.samplesperpixel - self.may_have_alpha
        if self._is_stack or n_colors != (3 if page.photometric == _RGB else 1):
            return False
        is_deep_gray_with_alpha = page.samplesperpixel == 2 and page.bitspersample > 8
        return page.samplesperpixel == 1 or (page.dtype.kind == "u" and not is_deep_gray_with_alpha)

    @property
    def has_own_channels(self) -> bool:
        """Whether the file says that its channels are neither colors nor alpha."""
        n_colors = 3 if self._page.photometric == _RGB else 1
        return self._is_stack or self._page.samplesperpixel - self.may_have_alpha != n_colors

    @property
    def is_planar(self) -> bool:
        """Whether it is stored channel by channel."""
        return bool(self._page.planarconfig == 2)

    @property
    def nodata(self) -> Any:
        """The value that GDAL marks as unknown, or None."""
        return self._page.nodata if _GDAL_NODATA in self._page.tags else None

    def read(self) -> Array:
        """Return all planes, upright, as H x W x C."""
        _check_count((sum(each.size for each in self.series),))
        from tifffile import TIFF

        if self._page.compression not in TIFF.DECOMPRESSORS:
            return self._read_with_pillow()
        first, *others = map(_channels_last, self.series)
        planes = np.dstack([first, *others]) if others else first
        return _upright(planes, self._page.tags.valueof(_ORIENTATION, 1))

    def _read_with_pillow(self) -> Array:
        """Pillow has the codecs, such as LZW, that tifffile needs another package for."""
        page, frames = self._page, []
        with suppress(OSError, EOFError):
            picture = open_picture(self.stream)
            for index in (each.index for series in self.series for each in series.pages):
                picture.seek(index)
                load_pixels(picture)
                frames.append(np.atleast_3d(np.asarray(picture)))
        is_whole = sum(each.size for each in frames) == sum(each.size for each in self.series)
        if not is_whole or frames[0].itemsize < page.dtype.itemsize:
            raise ImageError(
                f"reading all channels of a TIFF with {page.compression.name} compression "
                "needs the package imagecodecs; install it, or save the file with Deflate"
            )
        return np.dstack(frames)


def open_tiff(stream: IO[bytes]) -> Tiff | None:
    """Return None for other formats, and for TIFFs that only Pillow reads rightly, such as CMYK."""
    if _start(stream, 4) not in _TIFF_STARTS:
        return None
    import tifffile

    with suppress(Exception):  # Pillow then reads it, or names the cause
        file = tifffile.TiffFile(stream, name="picture", _multifile=False)
        first, *others = (each for each in file.series if not each.keyframe.is_reduced)
        page = first.keyframe
        is_usual = page.photometric in (_GRAY, _RGB) and page.bitspersample in (8, 16, 32, 64)
        is_frames = page.photometric == _RGB and first.size > page.size
        if is_usual and not is_frames and not file.is_dng and np.dtype(page.dtype).kind in "iuf":
            alike = [
                each for each in others if (each.shape, each.dtype) == (page.shape, page.dtype)
            ]
            return Tiff(stream, [first, *alike] if page.samplesperpixel == 1 else [first])
    return None


def _channels_last(series: Any) -> Array:
    planes: Array = series.asarray()
    # Unless told otherwise, tifffile writes an array of H x W x C as H pages of W x C.
    if series.axes == "QYX" and 2 * planes.shape[2] < min(planes.shape[:2]):
        return planes
    planes = np.moveaxis(planes, [series.axes.index(axis) for axis in "YX"], [0, 1])
    return planes.reshape(*planes.shape[:2], -1)


def _upright(planes: Array, orientation: int) -> Array:
    if orientation in (5, 6, 7, 8):
        planes = planes.swapaxes(0, 1)
    down = -1 if orientation in (3, 4, 7, 8) else 1
    across = -1 if orientation in (2, 3, 6, 7) else 1
    return planes[::down, ::across]


def _start(stream: IO[bytes], length: int) -> bytes:
    stream.seek(0)
    start = stream.read(length)
    stream.seek(0)
    return start


def _check_count(shape: tuple[int, ...]) -> None:
    if math.prod(shape) > MAX_VALUES:
        raise ImageError(f"its {math.prod(shape):,} values are past the limit of {MAX_VALUES:,}")
