"""Which files are pictures, and opening each format with Pillow."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, cast

from PIL import Image, ImageFile, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile

from saltree._internal.messages import missing_extra
from saltree.errors import ImageError

_HEIC_SUFFIXES = {".heic", ".heics", ".heif", ".heifs", ".hif"}
_HEIC_BRANDS = {b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"hevm", b"hevs"}
#: Older wheels of pillow-heif hold a libheif through which a file can run code.
_SAFE_PILLOW_HEIF = (1, 7)
_lifting = threading.Lock()


def has_picture_suffix(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix in (".jpg", ".jpeg", ".png", ""):  # without loading all of Pillow's plugins
        return bool(suffix)
    format = Image.registered_extensions().get(suffix)
    # MPO has no opener of its own: it is JPEG with further frames.
    return suffix in _HEIC_SUFFIXES or format == "MPO" or _is_decoded(format)


def holds_picture(path: Path) -> bool:
    """Whether a file of any name starts as a picture does."""
    if not path.is_file():
        return False
    try:
        with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
            return _is_heic(stream) or _is_decoded(open_picture(stream).format)
    except Image.DecompressionBombError:
        return True
    except Exception:  # Pillow's plugins raise all kinds
        return False


def _is_decoded(format: str | None) -> bool:
    """Pillow only identifies some formats, only writes others, and runs PostScript."""
    if format not in Image.OPEN or format in ("EPS", "MPEG"):
        return False
    opener = Image.OPEN[format][0]
    return not (isinstance(opener, type) and issubclass(opener, ImageFile.StubImageFile))


def open_picture(stream: IO[bytes]) -> Image.Image:
    """Read a file's header."""
    # These leave the size to us, whatever Pillow's limit for the process is.
    for kind in (PngImageFile, _open_jpeg):
        stream.seek(0)
        with suppress(SyntaxError):
            return kind(stream)
    picture = _open_heic(stream) if _is_heic(stream) else Image.open(stream)
    if picture.format == "EPS":
        raise ImageError("PostScript is a program, and saltree does not run it; save it as PNG")
    return picture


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


def _is_heic(stream: IO[bytes]) -> bool:
    """Whether its first box names a brand of HEIC. AVIF and MP4 start with the same box."""
    stream.seek(0)
    start = stream.read(256)
    box = start[: int.from_bytes(start[:4])]
    brands = {box[place : place + 4] for place in range(8, len(box), 4)}
    return box[4:8] == b"ftyp" and not brands.isdisjoint(_HEIC_BRANDS)


def _open_heic(stream: IO[bytes]) -> Image.Image:
    with suppress(ImportError):
        import pillow_heif  # and not registered, so that the host's Pillow stays as it is

        if tuple(map(int, pillow_heif.__version__.split(".")[:2])) >= _SAFE_PILLOW_HEIF:
            stream.seek(0)
            return cast(Image.Image, pillow_heif.HeifImageFile(stream))
    raise ImageError(missing_extra("reading HEIC", "pillow-heif 1.7 or newer", "heic"))


@contextmanager
def explaining() -> Iterator[None]:
    """Turn whatever a decoder raises into an `ImageError`."""
    try:
        yield
    except (ImageError, MemoryError):
        raise
    except UnidentifiedImageError as error:
        raise ImageError("not an image, or in a format that Pillow cannot read") from error
    except Image.DecompressionBombError as error:
        raise ImageError(
            "past Pillow's pixel limit for its format; raise PIL.Image.MAX_IMAGE_PIXELS, or use "
            "JPEG or PNG"
        ) from error
    except Exception as error:  # decoders raise all kinds
        raise ImageError(getattr(error, "strerror", None) or f"cannot decode: {error}") from error
