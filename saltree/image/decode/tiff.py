"""Which pages of a TIFF are its picture, and their values in any type and number of channels."""

import math
from contextlib import suppress
from typing import IO, Any

import numpy as np
from PIL.ExifTags import Base

from saltree._internal.types import Array
from saltree.errors import ImageError
from saltree.image.decode.decoded import Channels, Decoded
from saltree.image.decode.metadata import dpi_of, upright_array
from saltree.image.decode.sources import check_size, check_values

_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_GRAY, _RGB = 1, 2  # photometric interpretations
_PREMULTIPLIED = 1  # a kind of extra sample
_LZW = 5
_GDAL_NODATA = 42113
_LARGEST_THUMBNAIL = 512


class Tiff:
    """The pages of a TIFF that are no thumbnails, as tifffile groups them into series."""

    def __init__(self, series: list[Any]) -> None:
        self.page = series[0].keyframe
        self.n_frames = sum(len(each) for each in series)
        self._series = series
        tags = self.page.tags
        codes = Base.Orientation, Base.ResolutionUnit
        self._exif: dict[int, Any] = {code: tags[code].value for code in codes if code in tags}
        if Base.XResolution in tags:
            self._exif[Base.XResolution], self._exif[Base.YResolution] = self.page.resolution
        self.dpi = dpi_of(self._exif)

    @property
    def is_for_pillow(self) -> bool:
        """Whether it has a palette, CMYK or an odd depth, which only Pillow converts.

        Pillow also takes 8-bit RGB in LZW, which it decodes in two thirds of the time.
        """
        page = self.page
        is_usual = page.photometric in (_GRAY, _RGB) and page.bitspersample in (8, 16, 32, 64)
        is_photo = (page.photometric, page.samplesperpixel, page.dtype) == (_RGB, 3, np.uint8)
        return not is_usual or (
            is_photo and page.compression == _LZW and _GDAL_NODATA not in page.tags
        )

    def decode(self, to_srgb: bool) -> Decoded:
        page = self.page
        check_size(page.imagelength, page.imagewidth)
        values, channels, n_frames = self._read()
        values = upright_array(values, self._exif)
        return Decoded(
            values,
            channels,
            is_unknown=_GDAL_NODATA in page.tags and ((values == page.nodata) | np.isnan(values)),
            n_frames=n_frames,
            dpi=self.dpi,
            profile=page.tags.valueof(Base.InterColorProfile) if to_srgb else None,
            is_premultiplied=page.extrasamples[-1:] == (_PREMULTIPLIED,),
        )

    def _read(self) -> tuple[Array, Channels, int]:
        """Return the first picture as H x W x C, what its channels are, and how many there are."""
        page, first = self.page, self._series[0]
        # Unless told otherwise, tifffile writes an array of H x W x C as H pages of W x C.
        if first.axes == "QYX" and 2 * first.shape[2] < min(first.shape[:2]):
            return _values(first), "array", 1
        if "C" in first.axes and page.samplesperpixel == 1:
            frame = tuple(slice(None) if axis in "CYX" else 0 for axis in first.axes)
            axes = "".join(axis for axis in first.axes if axis in "CYX")
            values = _channels_last(_values(first)[frame], axes)
            return values, "data", self.n_frames // values.shape[2]
        alike = [each for each in self._series if each.keyframe.shape == page.shape]
        if page.samplesperpixel == 1 and sum(each.size for each in alike) > page.size:
            check_values((sum(each.size for each in alike),))
            stacks = [_channels_last(_values(each), each.axes) for each in alike]
            return np.dstack(stacks), "pages", 1
        has_alpha = any(page.extrasamples[-1:])
        is_colors = page.samplesperpixel - has_alpha == (3 if page.photometric == _RGB else 1)
        channels: Channels = "data" if not is_colors else "unsure" if has_alpha else "colors"
        return _channels_last(_values(page), page.axes), channels, self.n_frames


def open_tiff(stream: IO[bytes]) -> Tiff | None:
    """Return None for other formats, and for a damaged TIFF, of which Pillow names the cause."""
    stream.seek(0)
    if stream.read(4) not in _STARTS:
        return None
    import tifffile

    stream.seek(0)
    series = None
    with suppress(Exception):  # tifffile raises all kinds
        series = tifffile.TiffFile(stream, name="picture", _multifile=False).series
    if not series:
        return None
    # A raw file keeps the sensor's values in a subordinate page, which is no picture yet.
    series = [each for each in series if not _is_aside(each.keyframe)]
    if not series:
        raise ImageError(
            "only its thumbnail can be read, as in a camera's raw file; export it as JPEG or PNG"
        )
    starts_small = len(series) > 1 and _is_thumbnail(series[0].keyframe, series[1].keyframe)
    return Tiff(series[starts_small:])


def _is_aside(page: Any) -> bool:
    return bool(page.is_reduced or page.is_mask or page.is_subifd)


def _is_thumbnail(page: Any, other: Any) -> bool:
    """Whether a page is a small copy of another. Some writers do not mark that."""
    small, large = ((each.imagelength, each.imagewidth) for each in (page, other))
    scale = max(large) / max(small)
    is_alike = np.abs(np.divide(large, scale) - small).max() <= 1
    return bool(is_alike and scale >= 2 and max(small) <= _LARGEST_THUMBNAIL)


def _values(pages: Any) -> Array:
    check_values(pages.shape)
    return np.asarray(pages.asarray(maxworkers=1))


def _channels_last(values: Array, axes: str) -> Array:
    values = np.moveaxis(values, [axes.index(axis) for axis in "YX"], [0, 1])
    return values.reshape(*values.shape[:2], math.prod(values.shape[2:]))
