"""The page's images: the photo, where the regions lie, and the layers."""

import base64
import io
import json
import zlib
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from saltree._internal.types import Array, Bools, Floats, Ints
from saltree.errors import ImageError
from saltree.graph import Regions, paint
from saltree.graph.operations.paint import enlarge_along_edges
from saltree.graph.table import column_names
from saltree.image import Grid, Picture
from saltree.image.masks import LabelImage
from saltree.image.working import WorkingPicture
from saltree.viz.inspector.attributes import extra_digits

#: An image of the page has at most the pixels of a square of this side, like a Full HD screen.
_MAX_SIZE = 1400
_PHOTO_BYTES, _PHOTO_QUALITIES = 480_000, (92, 85, 75, 60, 45)
_LONGEST_JPEG = 65_000
_LAYER_SIZE, _MOST_CHANNELS = 400, 8


class Atoms(NamedTuple):
    """The sets of pixels that no region divides: the leaves, or where a pyramid's levels cross."""

    #: The atom at each pixel of the page.
    image: Ints
    #: For each label image, the row that holds each atom, or -1 outside a subtree.
    rows: Ints
    #: Whether the image is smaller than the input, and holds the middle of each block of pixels.
    is_sampled: bool


def find_atoms(regions: Regions, guide: Picture | None) -> Atoms:
    """Lay out the regions as the map does, which follows the edges of a guide."""
    grid, levels = regions.picture.grid, regions.labels.layers
    table = regions.labels.table(regions.labeled, outside=-1)
    # Sorting runs of equal pixels, and not all pixels, saves up to a quarter of a page's time.
    labels = levels.reshape(len(levels), -1)
    starts = np.flatnonzero(np.append(True, (labels[:, 1:] != labels[:, :-1]).any(axis=0)))
    runs, atoms = table[labels[:, starts]], np.zeros(len(starts), np.int64)
    for level in runs:
        keys = atoms * (len(regions) + 1) + level
        _, firsts, atoms = np.unique(keys, return_index=True, return_inverse=True)
    rows = runs[:, firsts]
    image = atoms.repeat(np.diff(starts, append=labels.shape[1])).reshape(levels[0].shape)
    if guide is not None and grid.is_reduced:
        whole = enlarge_along_edges(image.astype(np.float32), regions.picture, guide)
    elif page_grid(grid.working_shape).is_reduced:
        whole = grid.enlarge(image.astype(np.int32))
    else:
        return Atoms(image, rows, False)
    page = page_grid(grid.shape)
    return Atoms(page.sample(whole).astype(np.int64), rows, page.is_reduced)


def paint_rows(regions: Regions, rows: list[int], guide: Picture | None) -> Bools:
    """Return the input's pixels in any of these regions, with the edges that the page shows."""
    chosen = np.isin(np.arange(len(regions)), rows)
    if chosen[-1]:  # the root of a stack or pyramid is in no level, and would not be painted
        chosen[:] = True
    return paint(regions, chosen.astype(np.float64), "max", guide=guide) > 0


def page_grid(shape: tuple[int, ...]) -> Grid:
    return Grid.fit(shape, _MAX_SIZE)


def page_raster(values: Array) -> dict[str, Any]:
    """Pack an image of whole numbers that has the size of the input."""
    return pack_raster(page_grid(values.shape).sample(values))


def label_raster(labels: Any, shape: tuple[int, int]) -> dict[str, Any]:
    """Pack a label image, or one of names, as numbers from 1 with their names. 0 is no label."""
    is_named = isinstance(labels, np.ndarray) and labels.dtype.kind == "U"
    image = None if is_named else LabelImage.read(labels)
    values, known = (labels, {}) if image is None else (image.values, image.names)
    if values.shape != shape:
        raise ImageError(f"the labels have shape {values.shape}, and the picture {shape}")
    small, none = page_grid(shape).sample(values), "" if is_named else -1
    found = np.union1d([none], small)  # sorted, so that none comes first
    names = [str(known.get(each, each)) for each in found[1:].tolist()]
    return {"pixels": pack_raster(found.searchsorted(small)), "names": names}


def photo_uri(picture: WorkingPicture, guide: Picture | None) -> str:
    """Return the photo at the best quality that keeps the page small."""
    rgb = picture.rgb if guide is None else guide.rgb
    photo = Image.fromarray(page_grid(rgb.shape).shrink(rgb))
    photo.thumbnail((_LONGEST_JPEG, _LONGEST_JPEG))
    for quality in _PHOTO_QUALITIES:
        photo.save(stream := io.BytesIO(), "JPEG", quality=quality, optimize=True)
        if stream.tell() <= _PHOTO_BYTES:
            break
    return f"data:image/jpeg;base64,{base64.b64encode(stream.getvalue()).decode()}"


def layer_images(picture: WorkingPicture) -> list[dict[str, Any]]:
    """Return each layer with its first channels."""
    layers = []
    for name, values in picture.layers.items():
        planes = np.moveaxis(np.atleast_3d(values), -1, 0)
        names = column_names(name, values[0])[:_MOST_CHANNELS]
        channels = list(map(_channel, names, planes))
        layers.append({"name": name, "length": len(planes), "columns": channels})
    return layers


def _channel(name: str, values: Floats) -> dict[str, Any]:
    """Pack a plane as bytes: 0 is unknown, and 1 to 255 span its range."""
    known = values[np.isfinite(values)]
    low, high = (float(known.min()), float(known.max())) if known.size else (0.0, 0.0)
    small = Grid.fit(values.shape, _LAYER_SIZE).sample(values).astype(np.float64)
    codes = np.where(np.isfinite(small), 1 + np.rint(254 * (small - low) / (high - low or 1)), 0)
    return {
        "name": name,
        "range": [low, high] if known.size else None,
        "extraDigits": extra_digits(low, high),
        "hasUnknown": known.size < values.size,
        "levels": pack_raster(codes.astype(np.uint8)),
    }


def pack(data: Any) -> str:
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    # On digits, zlib's default takes four times as long, for a result that is a tenth smaller.
    return _deflated(text.encode(), level=2)


def pack_raster(values: Array) -> dict[str, Any]:
    """Pack an image of whole numbers from 0 up, without loss."""
    size = np.min_scalar_type(int(values.max())).itemsize
    changes = values.astype(f"<u{size}")
    changes[1:] ^= changes[:-1].copy()  # within a region, a row repeats the one above
    return {"shape": values.shape, "size": size, "changes": _deflated(changes.tobytes())}


def _deflated(contents: bytes, level: int = zlib.Z_DEFAULT_COMPRESSION) -> str:
    return base64.b64encode(zlib.compress(contents, level)).decode()
