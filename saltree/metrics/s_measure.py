"""The structure measure of Fan et al. (2017)."""

import math
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from saltree._internal.jit import kernel
from saltree._internal.types import Bools, Bytes, Floats
from saltree.image.masks import Mask
from saltree.metrics.thresholds import EPSILON

_BACKGROUND, _OBJECT, _IGNORED = range(3)


class _Moments(NamedTuple):
    area: int
    mean: float
    scatter: float  # the sum of squared deviations


def s_measure(saliency: Floats, mask: Mask) -> float:
    """Return the mean of the object-aware and the region-aware similarity."""
    sides = mask.objects.astype(np.uint8)
    if mask.counted is not None:
        sides[~mask.counted] = _IGNORED
    background, objects = _split_moments(saliency, sides, (0, len(sides)), (0, sides.shape[1]))
    if objects.area == 0:
        return 1 - background.mean
    if background.area == 0:
        return objects.mean
    inverted = background._replace(mean=1 - background.mean)
    by_object = sum(side.area * _object_similarity(side) for side in (objects, inverted))
    by_region = 0.0
    for rows, columns in product(_halves(mask.objects, axis=0), _halves(mask.objects, axis=1)):
        outside, inside = _split_moments(saliency, sides, rows, columns)
        by_region += (outside.area + inside.area) * _region_similarity(outside, inside)
    return max(0.0, (by_object + by_region) / (2 * (objects.area + background.area)))


def _object_similarity(side: _Moments) -> float:
    deviation = math.sqrt(side.scatter / max(side.area - 1, 1))
    return 2 * side.mean / (side.mean**2 + 1 + deviation)


def _region_similarity(outside: _Moments, inside: _Moments) -> float:
    """Return the SSIM of the map and the mask within one quadrant."""
    if outside.area == 0 or inside.area == 0:
        return float(outside.scatter + inside.scatter == 0)
    area = outside.area + inside.area
    contrast = inside.mean - outside.mean
    mask_mean = inside.area / area
    map_mean = outside.mean + mask_mean * contrast
    mask_variance = outside.area * mask_mean / (area - 1)
    map_variance = (outside.scatter + inside.scatter) / (area - 1) + mask_variance * contrast**2
    covariance = mask_variance * contrast
    spread = (map_mean**2 + mask_mean**2) * (map_variance + mask_variance)
    return 4 * map_mean * mask_mean * covariance / (spread + EPSILON)


def _halves(mask: Bools, axis: int) -> list[tuple[int, int]]:
    """Split an axis just after the object's centroid. The second half may be empty."""
    profile = mask.sum(axis=1 - axis)
    centroid = float(profile @ np.arange(len(profile)) / profile.sum())
    return list(pairwise([0, round(centroid) + 1, len(profile)]))


def _split_moments(
    saliency: Floats, sides: Bytes, rows: tuple[int, int], columns: tuple[int, int]
) -> tuple[_Moments, _Moments]:
    """Return the moments of the map within a box, outside the mask and inside it."""
    return (
        _Moments(*_moments(saliency, sides, _BACKGROUND, *rows, *columns)),
        _Moments(*_moments(saliency, sides, _OBJECT, *rows, *columns)),
    )


@kernel
def _moments(
    saliency: Floats, sides: Bytes, side: int, top: int, bottom: int, left: int, right: int
) -> tuple[int, float, float]:
    area, origin, total, squares = 0, 0.0, 0.0, 0.0
    for y in range(top, bottom):
        values, own = saliency[y, left:right], sides[y, left:right]
        for x in range(len(values)):
            if own[x] == side:
                # Measured from its first pixel, a flat patch has a scatter of exactly zero.
                if area == 0:
                    origin = values[x]
                offset = values[x] - origin
                area += 1
                total += offset
                squares += offset * offset
    shift = total / max(area, 1)
    return area, origin + shift, max(squares - total * shift, 0.0)
