"""Telling alpha from a last channel that holds data, by docs/guides/layers.md."""

import numpy as np

from saltree._internal.types import Array
from saltree.image.bands import bands
from saltree.image.decode import Rows

_FAINT, _SOLID = 0.02, 0.9
# Data can be bright too, but alpha rests at the very top. Some tools leave it a few levels short.
_OPAQUE = 0.98


def is_transparency(samples: Rows | Array, *, is_declared: bool) -> bool:
    """Whether the last of two or four channels is alpha.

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
    # Twelve bits of data reach a sixteenth of the range of their type.
    is_cutout = n_clear > 0 and hides_nothing and (is_declared or high == 0 or high > 1 / 8)
    is_even = low == high >= 1 / 4
    is_solid = n_solid > 0 and n_solid >= n_visible * least_share
    return is_cutout or is_even or is_solid


def _white(samples: Rows | Array) -> int:
    if isinstance(samples, Rows):
        return 255
    if samples.dtype.kind == "f":  # RGBA in 0-255 is still RGBA, and is refused as such
        return 255 if samples[..., -1].max() == 255 else 1
    return {"b1": 1, "u2": 65535}.get(samples.dtype.str[1:], 255)
