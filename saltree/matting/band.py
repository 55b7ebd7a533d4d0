"""Alpha in the band around a mask's edge, by rounds of a fitted regression on each pixel."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import scipy

from saltree._internal.arrays import grown
from saltree._internal.jit import in_place_kernel
from saltree._internal.numerics import one_thread
from saltree._internal.types import Bools, Bytes, Floats, Ints
from saltree.matting import evidence

WEIGHTS = Path(__file__).with_name("weights.json")
#: The matrix and the offsets of each stage.
Regression = list[tuple[Floats, Floats]]

#: Outside the mask, a map is uncertain from this 8-bit tone up.
UNCERTAIN = 64
#: A later round looks so many pixels around what is still soft.
_MARGIN = 3
#: A hole this clear is a gap. A fainter one is a spot in the color of the background.
_GAP = 0.1
_SWEEPS = 12
_ROWS_AT_ONCE = 4096


class Band:
    """The pixels whose alpha is open, with the current estimate of the whole matte."""

    def __init__(self, rgb: Bytes, tones: Bytes, mask: Bools, reach: float) -> None:
        self.colors = rgb * np.float32(1 / 255) - np.float32(0.5)
        self.mask, self.alpha = mask, mask.astype(np.float32)
        depth = _distance_from_edge(mask)
        is_uncertain = ~mask & (tones >= UNCERTAIN)
        self.pixels: Ints = np.flatnonzero((depth <= reach) | is_uncertain)
        # Within the mask the map counts as 1, or whole parts where it is lower would fade.
        given = np.where(mask, np.float32(1), tones * np.float32(1 / 255))
        is_deep = depth > min(_MARGIN, reach)
        depth = np.minimum(depth.take(self.pixels), reach).astype(np.float32)
        side = 2 * self.alpha.take(self.pixels) - 1
        place = side * np.log1p(depth), depth / np.float32(reach), side / (1 + depth)
        fixed = [
            np.column_stack(place),
            evidence.surroundings(given, (1, 3), self.pixels),
            np.full((len(depth), 1), np.log(reach), np.float32),
            evidence.ways(self.colors, mask & is_deep, ~mask & is_deep, self.pixels),
            *evidence.from_mask(self.colors, self.alpha, self.pixels),
        ]
        self._fixed = np.hstack(fixed)

    def columns(self) -> list[Floats]:
        """Return the regression's columns in groups, with a row for each open pixel."""
        alpha, mask, pixels = self.alpha, self.mask, self.pixels
        ways = evidence.ways(alpha[..., None], mask & (alpha == 1), ~mask & (alpha == 0), pixels)
        return [self._fixed, ways, *evidence.from_alpha(self.colors, alpha, pixels)]

    def update(self, regression: Regression) -> None:
        """Estimate the open pixels anew, and close those that lie amid settled ones."""
        groups = self.columns()
        with one_thread("numpy"):
            for start in range(0, len(self.pixels), _ROWS_AT_ONCE):
                rows = slice(start, start + _ROWS_AT_ONCE)
                table = np.hstack([group[rows] for group in groups])
                self.alpha.put(self.pixels[rows], _predict(table, regression))
        is_near_soft = grown(self.alpha > 0, _MARGIN) & grown(self.alpha < 1, _MARGIN)
        is_open = is_near_soft.take(self.pixels)
        self.pixels, self._fixed = self.pixels[is_open], self._fixed[is_open]


def solve_band(rgb: Bytes, tones: Bytes, mask: Bools, reach: float) -> Floats:
    """Return the matte of a picture, from its map in 8 bits and the mask of that."""
    band = Band(rgb, tones, mask, reach)
    pixels = band.pixels
    for regression in _rounds():
        band.update(regression)
    alpha = 1 - attached(1 - band.alpha, ~mask | (band.alpha < _GAP), pixels)
    return attached(alpha, mask, pixels)


def attached(values: Floats, is_root: Bools, pixels: Ints) -> Floats:
    """Lower these pixels to the best bottleneck of a way to a root, which removes specks.

    This is reconstruction by dilation, within a fixed number of sweeps.
    """
    pixels = pixels[(values.take(pixels) > 0) & ~is_root.take(pixels)]
    reached = values.copy()
    reached.put(pixels, 0)
    _flood(values, pixels, reached)
    return reached


@in_place_kernel
def _flood(values: Floats, pixels: Ints, reached: Floats) -> None:
    height, width = values.shape
    for sweep in range(_SWEEPS):
        for step in range(len(pixels)):
            y, x = divmod(pixels[len(pixels) - 1 - step if sweep % 2 else step], width)
            best = reached[y, x]
            if best < values[y, x]:
                for row in range(max(y - 1, 0), min(y + 2, height)):
                    for column in range(max(x - 1, 0), min(x + 2, width)):
                        best = max(best, reached[row, column])
                reached[y, x] = min(best, values[y, x])


def _distance_from_edge(mask: Bools) -> Floats:
    is_edge = grown(mask, 1) & grown(~mask, 1)
    if not is_edge.any():
        return np.full(mask.shape, np.inf)
    return np.asarray(scipy.ndimage.distance_transform_edt(~is_edge))


def _predict(values: Floats, regression: Regression) -> Floats:
    for matrix, offsets in regression:
        values = values @ matrix
        values += offsets
        np.maximum(values, 0, out=values)
    return np.minimum(values[:, 0], 1)


@cache
def _rounds() -> list[Regression]:
    rounds = json.loads(WEIGHTS.read_bytes())
    return [
        [(np.array(matrix, np.float32), np.array(offsets, np.float32)) for matrix, offsets in each]
        for each in rounds
    ]
