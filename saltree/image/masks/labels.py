"""A label for each pixel, and its file."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from saltree._internal.arrays import as_array
from saltree._internal.files import PathLike
from saltree._internal.outputs import check_suffix, write_file
from saltree._internal.types import Array, Bytes, Ints
from saltree.errors import ImageError
from saltree.image.decode import decode
from saltree.image.decode.decoded import Rows
from saltree.image.decode.sources import naming
from saltree.image.masks.mask import Mask, MaskReader, MaskValues
from saltree.image.masks.names import NAMES_CHUNK, NO_LABEL, Names, numbered
from saltree.image.masks.planes import DARK, color_numbers, has_colored_palette, saved_labels
from saltree.image.masks.rules import CUT, IGNORE, Values
from saltree.image.picture import ImageLike
from saltree.image.samples import eight_bits, split_alpha
from saltree.image.write import png_bytes


@dataclass(frozen=True, eq=False)
class LabelImage:
    """A class or an instance for each pixel. NumPy takes it as its array of values.

    Parameters
    ----------
    values : H x W array of int
        0 is a label like any other. -1 is none, and masked entries become -1.
    names : dict of str, optional
        The names of some or all labels.

    Raises
    ------
    ImageError
        If the values are not whole numbers from -1 up.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     LabelImage([[0, 2, -1]], {2: "cup"}).write(f"{folder}/labels.png")
    ...     labels = LabelImage.read(f"{folder}/labels.png")
    >>> labels.values.tolist(), labels.names
    ([[0, 2, -1]], {2: 'cup'})
    """

    values: Ints
    names: Mapping[int, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        given = np.where(np.ma.getmask(self.values), np.int8(NO_LABEL), as_array(self.values))
        if given.ndim != 2 or not given.size or given.dtype.kind not in "iuf":
            raise ImageError(f"labels are H x W integers; got {given.dtype} of shape {given.shape}")
        values = np.nan_to_num(given).clip(NO_LABEL, np.int32(2**31 - 128)).astype(np.int32)
        if (odd := given[values != given]).size:
            raise ImageError(f"labels are whole numbers from 0 up, or -1 for none; got {odd[0]}")
        try:
            names = {int(number): str(name) for number, name in self.names.items()}
        except (AttributeError, TypeError, ValueError):
            message = f"names are a dict from labels to text; got {self.names!r:.60}"
            raise ImageError(message) from None
        object.__setattr__(self, "values", values)
        object.__setattr__(self, "names", names)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return self.values.astype(dtype or self.values.dtype, copy=bool(copy))

    @staticmethod
    def read(source: ImageLike | LabelImage, *, ignore_values: MaskValues = None) -> LabelImage:
        """Read labels of any ordinary kind.

        Parameters
        ----------
        source : path, PIL image, array or LabelImage
            An array is taken as it is, and one of names is numbered from 1, with "background" as 0.
            The labels of a picture are its palette indices, of which 255 is none, its gray values,
            or its colors as ``0xRRGGBB``. A mask that is white on black, or has soft edges, gives
            0 and 1.
        ignore_values : int, iterable of int or str, optional
            The values or names that are no label. With it, white is a gray value like any other.

        Returns
        -------
        LabelImage
            With the names that `write` stored.

        Raises
        ------
        ImageError
            If it cannot be read, or its meaning is in doubt.
        """
        return read_labels(source, MaskReader.of(None, ignore_values))

    def write(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write a PNG with a palette, in the colors of PASCAL VOC, that `read` gives back the same.

        Index 255 is none. If any label is above 254, each is written as the color ``0xRRGGBB``
        instead, and none is transparent.

        Parameters
        ----------
        path : path
            It ends in .png.
        overwrite : bool
            Replace any file. By default only labels that saltree wrote are replaced.

        Raises
        ------
        DatasetError
            If any other file is in the way.
        """
        check_suffix(Path(path), ".png")
        write_file(path, self.encode(), "labels", overwrite)

    def encode(self) -> bytes:
        """Return the PNG that `write` saves.

        Returns
        -------
        bytes
            The file's contents.
        """
        if (top := self.values.max()) > 0xFFFFFF:
            raise ImageError(f"a PNG holds labels up to {0xFFFFFF}; got {top}")
        if top < IGNORE:
            picture = Image.fromarray(self.values.astype(np.uint8))  # -1 wraps round to 255
            picture.putpalette(label_colors().tobytes())
        else:
            planes = [self.values >> 16, self.values >> 8, self.values, (self.values >= 0) * 255]
            picture = Image.fromarray(np.dstack([each.astype(np.uint8) for each in planes]))
        chunks = PngInfo()
        chunks.add_text(NAMES_CHUNK, json.dumps(self.names))
        return png_bytes(picture, chunks)


def read_labels(source: Any, reader: MaskReader, keep_numbers: bool = False) -> LabelImage:
    """Read labels without the reader's ignored values, and with the numbers of its folder."""
    with naming(source):
        if isinstance(source, LabelImage):
            values, names = source.values, source.names
        else:
            values, names = _stored_labels(source, white_is_object=not reader.ignore_values)
        is_ignored = np.isin(values, reader.numbers(reader.ignore_values, names))
        labels = LabelImage(np.ma.masked_where(is_ignored, values), names)
        if keep_numbers or not reader.renumbers:
            return labels if keep_numbers else replace(labels, names={**reader.names, **names})
        numbers = {name: number for number, name in reader.names.items()}
        table = {0: 0, NO_LABEL: NO_LABEL} | {k: numbers[name] for k, name in names.items()}
        found, codes = np.unique(labels.values, return_inverse=True)
        if unnamed := set(found.tolist()) - table.keys():
            raise ImageError(
                f"its label {min(unnamed)} has no name, and the files of its folder give their "
                "names different numbers"
            )
        renumbered = np.array([table[each] for each in found.tolist()])[codes]
        return LabelImage(renumbered.reshape(labels.values.shape), reader.names)


def read_partial(source: ImageLike | LabelImage) -> LabelImage:
    """Read labels that are to spread over the other pixels, so that a transparent one has none."""
    if isinstance(source, np.ndarray) and source.shape[2:] == (4,) and source.dtype == np.uint8:
        source = Image.fromarray(source)
    if isinstance(source, LabelImage):
        return source
    with naming(source):
        image = LabelImage(*_stored_labels(source, white_is_object=True, is_partial=True))
        if image.values.max() == IGNORE and image.values.min() != NO_LABEL:
            raise ImageError(
                "every pixel has a label, so none can spread; if 255 is no label, pass "
                "saltree.LabelImage.read(labels, ignore_values=255), and if it is one, "
                "ignore_values=-1"
            )
    return image


def label_colors() -> Bytes:
    """Return the palette of PASCAL VOC, which deals an index's bits to red, green and blue."""
    bits = np.arange(256)[:, None] >> np.arange(9) & 1
    return np.asarray([128, 64, 32] @ bits.reshape(256, 3, 3), np.uint8)


def _stored_labels(
    source: Any, white_is_object: bool, is_partial: bool = False
) -> tuple[Array, Names]:
    """Return the values of an array or a picture, masked where there is no label, and names."""
    source = np.asarray(source) if isinstance(source, list | tuple) else source
    if isinstance(source, np.ndarray) and source.dtype.kind == "U":
        text = np.ma.filled(source, "")
        found = np.union1d(text, [""]).tolist()
        names = numbered(found[1:])
        numbers = [NO_LABEL, *sorted(names, key=names.__getitem__)]
        return np.take(numbers, np.searchsorted(found, text)), names
    decoded = decode(source)
    stored = decoded.values
    picture = stored.picture if isinstance(stored, Rows) else Image.Image()
    if saved := saved_labels(picture):
        return saved.values, saved.names
    if picture.mode == "P" and has_colored_palette(picture):
        indices = np.asarray(picture)
        is_clear = is_partial and np.asarray(picture.convert("RGBA"))[..., 3] == 0
        return np.ma.masked_array(indices, (indices == IGNORE) | is_clear), {}
    if decoded.channels in ("array", "data"):
        data = np.ma.masked_array(stored, decoded.is_unknown)
        return data[..., 0] if data.shape[2:] == (1,) else data, {}
    colors, alpha = split_alpha(stored[:])
    shows = np.ones(colors.shape[:2], bool) if alpha is None else alpha > 0
    is_gray = (colors == colors[..., :1]).all()
    values = (colors[..., 0] if is_gray else color_numbers(eight_bits(colors))) * shows
    if is_partial and not shows.all():
        from scipy.ndimage import maximum_filter

        # The soft rim of a stroke has colors of its own, so only what is most opaque counts.
        is_painted = shows & (alpha == maximum_filter(alpha, 3))
        if len(np.unique(values[is_painted])) <= IGNORE:  # or else it is a photo's cut-out
            return np.ma.masked_array(values, ~is_painted), {}
    found, is_jpeg = Values(values), picture.format == "JPEG"
    if not (is_jpeg or _is_mask(found, is_gray, white_is_object)):
        return np.ma.masked_array(values, np.reshape(decoded.is_unknown, -1)), {}
    # A mask would join several tones in one object, and lose their labels.
    is_one_tone = found.low < DARK and found.paints.min(initial=found.top) > 0.9 * found.top
    with suppress(ImageError):
        if not is_gray or not found.top or (is_one_tone and found.top > CUT):
            mask = Mask.read(picture if picture.mode else stored[:])
            return np.ma.masked_array(mask.objects, mask.counted is not None and ~mask.counted), {}
    raise ImageError(
        f"it holds {found}, and is neither one mask nor plainly labels; if 255 is no label, pass "
        "ignore_values=255, and if it is one, ignore_values=-1"
        if is_gray and found.is_flat and not is_jpeg
        else "it is a JPEG, or its values fill no flat areas, as in a photo or a map; save labels "
        "as PNG, without soft edges"
    )


def _is_mask(found: Values, is_gray: bool, white_is_object: bool) -> bool:
    """Whether these are the tones of one object, and no labels."""
    if not is_gray:
        return not found.is_flat
    white = {"u1": 255, "u2": 65535}.get(found.pixels.dtype.str[1:])
    is_soft = white is not None and found.top > CUT * white / 255 and not found.is_flat
    return is_soft or (white_is_object and found.top in (0, white))
