"""A crop around the subject."""

from __future__ import annotations

import math
from numbers import Real

import numpy as np

from saltree._internal.options import check_number
from saltree._internal.types import Array, Bools, Bytes
from saltree.errors import OptionError
from saltree.image import ImageLike, Picture
from saltree.image.masks import MaskLike, read_map_or_mask
from saltree.image.samples import Tones
from saltree.matting.subject import read_subject, subject_tone

#: Width over height: a number, or text such as "16:9".
Aspect = float | str | None

DEFAULT_MARGIN = 0.1
#: At each end, so much of the subject may lie outside its box, which specks must not stretch.
_STRAY = 0.001


def crop(
    image: ImageLike,
    mask_or_map: MaskLike,
    aspect: Aspect = None,
    *,
    margin: float = DEFAULT_MARGIN,
    transparency: bool | None = None,
) -> Bytes:
    """Crop a picture around its subject, to an aspect ratio. No pixel is resampled.

    Parameters
    ----------
    image : path, bytes, binary file, PIL image or array
        Whatever `read_image` takes, such as a photo or its cut-out. Its bit depth is found as in
        `saltree.cutout`.
    mask_or_map, aspect, margin : optional
        As in `saltree.matting.crop_box`.
    transparency : bool, optional
        Whether the last of two or four channels is alpha. By default its values decide.

    Returns
    -------
    ndarray of uint8, h x w x 3, or h x w x 4 if some of it is transparent
        The sRGB pixels within `saltree.matting.crop_box`.

    Raises
    ------
    ImageError
        If the sizes differ, or the values are neither a map nor a mask.
    OptionError
        If `aspect` or `margin` is out of range.

    Examples
    --------
    >>> import saltree
    >>> photo = saltree.demo_photo()
    >>> saltree.crop(photo, saltree.saliency(photo, "boosted"), "1:1").shape
    (400, 400, 3)
    """
    picture = Picture.read(image, transparency=transparency)
    top, left, bottom, right = _box(read_subject(picture, mask_or_map)[0], aspect, margin)
    part = picture[top:bottom, left:right].rgba(picture.depth)
    return np.ascontiguousarray(part if part[..., 3].min() < 255 else part[..., :3])


def crop_box(
    mask_or_map: MaskLike, aspect: Aspect = None, *, margin: float = DEFAULT_MARGIN
) -> tuple[int, int, int, int]:
    """Return the smallest box of an aspect ratio that holds the subject and a margin.

    The box stays within the picture, at the cost of the margin. If the subject itself does not
    fit, the box is the largest of that ratio, and lies where it holds the most of the subject.
    Without a subject, it is the largest and lies in the middle.

    Parameters
    ----------
    mask_or_map : array, path, PIL image or Mask
        As for `saltree.matte`.
    aspect : float or str, optional
        Width over height, as a number or as text such as ``"16:9"``. By default any.
    margin : float
        The room on each side, as a share of the subject's longer side.

    Returns
    -------
    (int, int, int, int)
        Top, left, bottom and right. The last two are exclusive, as in a slice.

    Raises
    ------
    ImageError
        If the values are neither a map nor a mask.
    OptionError
        If `aspect` or `margin` is out of range.

    Examples
    --------
    >>> import numpy as np, saltree
    >>> saltree.matting.crop_box(np.pad(np.ones((20, 20), bool), 40), "2:1", margin=0)
    (40, 30, 60, 70)
    """
    return _box(read_map_or_mask(mask_or_map)[0], aspect, margin)


def read_framing(aspect: Aspect, margin: float) -> float | None:
    """Check both options, and return the aspect ratio as a number."""
    check_number("margin", margin, zero=True)
    if aspect is None:
        return None
    ratio = math.nan
    try:
        if isinstance(aspect, str):
            width, colon, height = aspect.partition(":")
            ratio = float(width) / (max(float(height), 0) if colon else 1)
        elif isinstance(aspect, Real) and not isinstance(aspect, bool):
            ratio = float(aspect)
    except (ValueError, ZeroDivisionError):
        pass
    if not 1e-6 < ratio < 1e6:
        raise OptionError(f'aspect= is width over height, such as 1.5 or "16:9"; got {aspect!r}')
    return ratio


def _box(tones: Tones, aspect: Aspect, margin: float) -> tuple[int, int, int, int]:
    ratio = read_framing(aspect, margin)
    subject: Bools = tones.pixels >= subject_tone(tones)
    if not subject.any():
        subject[:] = True
    masses = [np.append(0, np.count_nonzero(subject, axis).cumsum()) for axis in (1, 0)]
    spans = [_span(mass) for mass in masses]
    room = 2 * min(margin * max(end - start for start, end in spans), max(subject.shape))
    height, width = (end - start + room for start, end in spans)
    if ratio is not None:
        height = min(max(height, width / ratio), subject.shape[0], subject.shape[1] / ratio)
        width = height * ratio
    height, width = np.rint([height, width]).clip(1, subject.shape).astype(int).tolist()
    top, left = map(_start, masses, spans, (height, width))
    return top, left, top + height, left + width


def _span(mass: Array) -> tuple[int, int]:
    """Return where the subject starts and ends, from its pixels before each row or column."""
    stray = int(_STRAY * mass[-1])
    start, end = mass.searchsorted(stray, "right") - 1, mass.searchsorted(mass[-1] - stray)
    # What goes on without a gap is a thin part, such as a mast, and no speck.
    gaps = np.flatnonzero(np.diff(mass) == 0)
    first, last = gaps.max(where=gaps < start, initial=-1), len(mass) - 1
    return int(first) + 1, int(gaps.min(where=gaps >= end, initial=last))


def _start(mass: Array, span: tuple[int, int], length: int) -> int:
    """Place a window so that it holds the most of the span, and then as centrally as may be."""
    mass = mass.clip(mass[span[0]], mass[span[1]])
    held = mass[length:] - mass[:-length]
    best = np.flatnonzero(held == held.max())
    return int(best[np.abs(2 * best + length - sum(span)).argmin()])
