"""The pixels of a PIL image. Colors of which Pillow would keep only 8 bits are decoded anew."""

from typing import Any

import numpy as np
from PIL import Image
from PIL.TiffImagePlugin import BITSPERSAMPLE, PHOTOMETRIC_INTERPRETATION, PLANAR_CONFIGURATION

from saltree.errors import ImageError
from saltree.image.decode.decoded import Decoded, Rows
from saltree.image.decode.metadata import exif_of, stated_dpi, upright_array, upright_picture
from saltree.image.decode.sources import check_size

_SUBFILE_TYPE = 254  # a TIFF tag
_LONGEST_METADATA = 1 << 18


def count_frames(picture: Image.Image) -> int:
    return 1 if picture.format == "PSD" else getattr(picture, "n_frames", 1)  # a PSD counts parts


def decode_picture(picture: Image.Image, to_srgb: bool) -> Decoded:
    """Decode the frame that a picture is at."""
    check_size(picture.height, picture.width)
    profile = picture.info.get("icc_profile") if to_srgb else None
    if (deep := _deep_colors(picture)) is not None:
        return deep._replace(profile=profile)
    tags = getattr(picture, "tag_v2", {})
    dpi = stated_dpi(picture)  # first, since a TIFF forgets its orientation as it loads
    _load(picture, tags)
    is_pgm, picture = picture.format == "PPM", upright_picture(picture)
    if picture.mode == "La":  # premultiplied, which converts to nothing else
        picture = picture.convert("LA")
    if picture.mode[0] not in "IF":
        return Decoded(Rows(picture, to_srgb), "colors", dpi=dpi)
    # Pillow's own conversion clips these modes to white instead of scaling them.
    is_short = picture.mode.startswith("I;16") or (is_pgm and picture.mode == "I")
    gray = np.atleast_3d(np.array(picture, np.uint16 if is_short else None))
    if "transparency" in picture.info:
        gray = np.dstack([gray, (gray != picture.info["transparency"]) * np.uint16(65535)])
    return Decoded(
        gray,
        "colors",
        dpi=dpi,
        profile=profile,
        bits=12 if tags.get(BITSPERSAMPLE) == (12,) else 16,
        is_white_zero=tags.get(PHOTOMETRIC_INTERPRETATION) == 0,
    )


def _load(picture: Image.Image, tags: Any) -> None:
    """Decode a picture, and refuse what Pillow would get wrong."""
    is_deep_planar = tags.get(PLANAR_CONFIGURATION) == 2 and 16 in tags[BITSPERSAMPLE][1:]
    if is_deep_planar and picture.info.get("compression") == "raw":
        raise ImageError("Pillow cannot decode an uncompressed 16-bit TIFF stored per channel")
    if tags.get(_SUBFILE_TYPE, 0) & 1 and picture.tell() == 0:
        raise ImageError("this frame is the file's thumbnail; pass the file itself")
    try:
        picture.load()
    except RuntimeError as error:
        # An AVIF gets only half of Pillow's limit, and its decoder does not say so.
        pixels, limit = picture.height * picture.width, Image.MAX_IMAGE_PIXELS
        if picture.format == "AVIF" and limit is not None and 2 * pixels > limit:
            raise Image.DecompressionBombError from error
        raise


def _deep_colors(picture: Any) -> Decoded | None:
    """Decode a PNG, JPEG 2000 or PPM of several channels, if it has over 8 bits."""
    is_unread = picture.format in ("PNG", "JPEG2000", "PPM") and picture.tile and not picture.tell()
    if not is_unread or len(picture.getbands()) == 1:
        return None
    picture.fp.seek(0)
    start = picture.fp.read(_LONGEST_METADATA)
    if picture.format == "PPM":
        codec, _, offset, layout = picture.tile[0]
        if codec != "ppm" or layout[-1] < 256:
            return None
        picture.fp.seek(offset)
        values = np.frombuffer(picture.fp.read(), ">u2", 3 * picture.height * picture.width)
        values = np.rint(values * np.float32(65535 / layout[-1])).astype(np.uint16)
        return Decoded(values.reshape(picture.height, picture.width, 3), "colors")
    if picture.format == "PNG":
        bits = start[24]
    else:  # the depth less one, in the header of a bare code stream or of the container
        place = 42 if start.startswith(b"\xff\x4f") else start.index(b"ihdr") + 14
        bits = (start[place] & 0x7F) + 1
    if not 8 < bits <= 16:
        return None
    from imagecodecs import jpeg2k_decode, png_decode

    picture.fp.seek(0)
    contents = picture.fp.read()
    values = (png_decode if picture.format == "PNG" else jpeg2k_decode)(contents)
    # Pillow would decode a PNG again, in search of EXIF data behind its pixels.
    if b"eXIf" not in contents[-_LONGEST_METADATA:]:
        picture, info = Image.Image(), picture.info
        picture.info = info
    values = upright_array(values, exif_of(picture))
    return Decoded(values, "colors", dpi=stated_dpi(picture), bits=bits)
