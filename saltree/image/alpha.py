"""What a picture's alpha means: whether it is one, what lies behind it, and what it outlines."""

import numpy as np
from PIL import Image

from saltree._internal.types import Array, Bools, Bytes, Ints
from saltree.image.samples import bands, eight_bits, split_alpha, spread_sample, three_channels

#: The shares of white from which a pixel of a declared alpha is visible, and is solid.
_FAINT, _SOLID = 0.02, 0.9
#: Solid in an undeclared channel. Data can be bright too, but alpha reaches white, or nearly.
_OPAQUE = 0.98
# From this value up in all channels, a plain subject is too faint on white for some models.
_PALE = 204
#: A pale subject whose tones differ by no more than this has nothing on it.
_PLAIN_RANGE = 16
#: The share of a subject that must be pale, and the share of its box that a card fills.
_MOST = 0.9
#: A rectangle shows this share of its box, outside the corners.
_WHOLE = 0.99
#: Its direction is that of one of so many longest sides of its convex hull.
_TRIED_SIDES = 4


def is_transparency(samples: Array, *, is_declared: bool) -> bool:
    """Whether the last of two or four channels is alpha, by the rules of docs/guides/layers.md.

    `is_declared` says that the format has no other use for that channel, as in a PNG.
    """
    white = _white(samples)
    solid, least_share = (_SOLID, 0.01) if is_declared else (_OPAQUE, 0.5)
    low, high = 1.0, 0.0
    n_visible = n_solid = n_clear = 0
    hides_nothing = True
    for rows in bands(samples.shape):
        band = samples[rows]
        alpha = np.ascontiguousarray(band[..., -1])
        least, most = float(alpha.min()) / white, float(alpha.max()) / white
        if not -1e-6 <= least <= most <= 1 + 1e-6:  # NaN too
            return False
        low, high = min(low, least), max(high, most)
        n_visible += int(np.count_nonzero(alpha > _FAINT * white))
        n_solid += int(np.count_nonzero(alpha >= solid * white))
        if least == 0 and hides_nothing:
            hidden = band[alpha == 0][:, :-1]
            n_clear += len(hidden)
            hides_nothing = not hidden.any() or bool((hidden == white).all())
    # A channel that stays below an eighth of white is more likely 12-bit data than an alpha.
    is_cutout = n_clear > 0 and hides_nothing and (is_declared or high == 0 or high > 1 / 8)
    is_even = low == high >= 1 / 4
    is_solid = n_solid > 0 and n_solid >= n_visible * least_share
    return is_cutout or is_even or is_solid


def _white(samples: Array) -> int:
    if samples.dtype.kind == "f":  # floats in 0-255 pass for RGBA, so their range is refused
        return 255 if samples[..., -1].max() == 255 else 1
    return {"b1": 1, "u2": 65535}.get(samples.dtype.str[1:], 255)


def backdrop_for(samples: Array) -> str:
    """Return "white", or "black" for a subject that would vanish on white.

    A pale card with something on it is no such subject: it fills its bounding box.
    """
    if split_alpha(samples)[1] is None:
        return "white"
    height, width = samples.shape[:2]
    in_row, in_column = np.zeros(height, bool), np.zeros(width, bool)
    n_shown = n_colored = 0
    low, high = 255, 0
    for rows in bands(samples.shape):
        *colors, alpha = np.moveaxis(eight_bits(samples[rows]), 2, 0)
        shown = alpha > 127
        darkest = np.min(colors, axis=0)[shown]
        n_shown += darkest.size
        n_colored += int(np.count_nonzero(darkest < _PALE))
        if n_colored > (1 - _MOST) * height * width:  # spares a photo the rest of the pass
            return "white"
        low, high = int(darkest.min(initial=low)), int(darkest.max(initial=high))
        in_row[rows] = shown.any(axis=1)
        in_column |= shown.any(axis=0)
    if n_shown in (0, height * width) or n_colored > (1 - _MOST) * n_shown:
        return "white"
    is_card = high - low > _PLAIN_RANGE and n_shown > _MOST * in_row.sum() * in_column.sum()
    return "white" if is_card else "black"


def laid_over(backdrop: str, samples: Bytes) -> Bytes:
    """Return the RGB that 8-bit samples show before a backdrop."""
    colors, alpha = split_alpha(samples)
    if alpha is None:
        return three_channels(colors)
    canvas, layer = Image.new("RGB", alpha.shape[::-1], backdrop), Image.fromarray(samples)
    canvas.paste(layer, mask=layer)
    return np.asarray(canvas)


def outlines_subject(alpha: Array) -> bool:
    """Whether what shows is anything but a rectangle, which may be turned or have round corners."""
    from scipy.spatial import ConvexHull

    shown = alpha > alpha.max() / 2
    rows, columns = (np.flatnonzero(shown.any(axis)) for axis in (1, 0))
    if not len(rows):
        return False
    sample = spread_sample(shown[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1])
    is_shown = sample.ravel()
    points = np.indices(sample.shape).reshape(2, -1).T
    if np.count_nonzero(is_shown) < 3:
        return True
    corners = points[is_shown][ConvexHull(points[is_shown], qhull_options="QJ").vertices]
    sides = sorted(corners - np.roll(corners, 1, axis=0), key=lambda side: -side @ side)
    return not any(_fills_box(points, is_shown, side) for side in sides[:_TRIED_SIDES])


def _fills_box(points: Ints, is_shown: Bools, side: Ints) -> bool:
    """Whether the shown points fill their box along a direction, but for its corner quarters."""
    along, across = side / np.hypot(*side)
    turned = points @ [[along, -across], [across, along]]
    first, last = turned[is_shown].min(axis=0), turned[is_shown].max(axis=0)
    offsets, half = np.abs(turned - (first + last) / 2), (last - first) / 2
    # A turned side is jagged, so its last half step is left out.
    is_asked = (offsets < half - 0.5).all(axis=1) & (offsets < half / 2).any(axis=1)
    return bool(is_asked.any() and is_shown[is_asked].mean() >= _WHOLE)
