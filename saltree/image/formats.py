"""Which files are pictures, and opening each format at its real picture."""

import threading
import warnings
from contextlib import suppress
from pathlib import Path
from typing import IO, cast

from PIL import Image, ImageFile, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile

from saltree.errors import ImageError

_HEIF_SUFFIXES = {".heic", ".heics", ".heif", ".heifs", ".hif"}
_NEW_SUBFILE, _SUBFILE, _BITS, _PLANAR = 254, 255, 258, 284  # TIFF tags
_LARGEST_THUMBNAIL = 512
_lifting = threading.Lock()


def has_picture_suffix(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix in (".jpg", ".jpeg", ".png", ""):  # without loading all of Pillow's plugins
        return bool(suffix)
    format = Image.registered_extensions().get(suffix)
    # MPO has no opener of its own: it is JPEG with further frames.
    return suffix in _HEIF_SUFFIXES or format == "MPO" or _is_decoded(format)


def holds_picture(path: Path) -> bool:
    """Whether a file of any name starts as a picture does."""
    if not path.is_file():
        return False
    try:
        with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
            return _is_decoded(_identify(stream).format)
    except Image.DecompressionBombError:
        return True
    except Exception:  # Pillow's plugins raise all kinds
        return False


def _is_decoded(format: str | None) -> bool:
    """Pillow only identifies some formats, only writes others, and runs PostScript."""
    if format in ("JPEG", "PNG", "HEIF"):
        return True
    if format not in Image.OPEN or format in ("EPS", "MPEG"):
        return False
    opener = Image.OPEN[format][0]
    return not (isinstance(opener, type) and issubclass(opener, ImageFile.StubImageFile))


def open_picture(stream: IO[bytes]) -> Image.Image:
    """Read the header of a file's picture: its first frame that is no thumbnail."""
    picture = _identify(stream)
    if picture.format == "EPS":
        raise ImageError("PostScript is a program, and saltree does not run it; save it as PNG")
    if picture.format == "TIFF":
        _pass_thumbnails(picture)
    return picture


def _identify(stream: IO[bytes]) -> Image.Image:
    # These leave the size to us, whatever Pillow's limit for the process is.
    for kind in (_open_jpeg, PngImageFile):
        stream.seek(0)
        with suppress(SyntaxError):
            return kind(stream)
    try:
        return Image.open(stream)
    except UnidentifiedImageError:
        stream.seek(4)
        if stream.read(4) == b"ftyp":
            from pi_heif import HeifImageFile  # not registered: the host's Pillow stays as it is

            stream.seek(0)
            with suppress(SyntaxError):
                return cast(Image.Image, HeifImageFile(stream))
        raise


def _open_jpeg(stream: IO[bytes]) -> Image.Image:
    try:
        return JpegImageFile(stream)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        stream.seek(0)
    # Newer Pillow checks the size in the header, and has no limit but that of the process.
    with _lifting:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            return JpegImageFile(stream)
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def _pass_thumbnails(picture: Image.Image) -> None:
    if not _is_marked_as_reduced(picture):
        width, height = picture.size
        if max(width, height) > _LARGEST_THUMBNAIL or not getattr(picture, "is_animated", False):
            return
        # Some writers mark nothing. A small copy still has the shape of the page after it.
        picture.seek(1)
        scale = max(picture.size) / max(width, height)
        error = max(abs(picture.width / scale - width), abs(picture.height / scale - height))
        picture.seek(1 if scale >= 2 and error <= 1 else 0)
        return
    try:
        while _is_marked_as_reduced(picture):
            picture.seek(picture.tell() + 1)
    except (EOFError, SyntaxError):
        raise ImageError(
            "only its thumbnail can be read, as in a camera's raw file; export it as JPEG or PNG"
        ) from None


def _is_marked_as_reduced(picture: Image.Image) -> bool:
    tags = getattr(picture, "tag_v2", {})
    return bool(tags.get(_NEW_SUBFILE, 0) & 0b101) or tags.get(_SUBFILE) == 2  # 4 is a mask


def load_pixels(picture: Image.Image) -> None:
    """Decode a picture, and refuse what Pillow would get wrong."""
    tags = getattr(picture, "tag_v2", {})
    is_deep_planar = tags.get(_PLANAR) == 2 and tags.get(_BITS, (8,))[1:2] == (16,)
    if is_deep_planar and picture.info.get("compression") == "raw":
        raise ImageError("cannot decode an uncompressed 16-bit TIFF stored per channel")
    if _is_marked_as_reduced(picture) and picture.tell() == 0:
        raise ImageError("this frame is the file's thumbnail; pass the file itself")
    may_wrap = _is_deep_color_jpeg2000(picture)
    picture.load()
    # Pillow rounds the brightest values up to 256, which becomes 0. Without a 0, none was.
    if may_wrap and any(band.getextrema()[0] == 0 for band in picture.split()):
        raise ImageError(
            "in a color JPEG 2000 of over 8 bits, Pillow cannot tell white from black; "
            "save it as PNG or TIFF"
        )


def _is_deep_color_jpeg2000(picture: Image.Image) -> bool:
    stream = getattr(picture, "fp", None)
    if picture.format != "JPEG2000" or len(picture.getbands()) == 1 or stream is None:
        return False
    stream.seek(0)
    contents = stream.read()
    # The depth less one, from the header of a bare code stream or of the container.
    depth = contents[42 if contents.startswith(b"\xff\x4f") else contents.index(b"ihdr") + 14]
    return bool(depth & 0x7F >= 8)
