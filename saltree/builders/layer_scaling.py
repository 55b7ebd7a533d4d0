"""Layers as further channels beside CIELab, scaled so that their units do not matter."""

import math
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from saltree._internal.options import check_number
from saltree._internal.types import Floats
from saltree.errors import OptionError
from saltree.graph.raster import WorkingPicture

#: One weight for all layers, or one for each by name. None gives each the weight 1.
LayerWeights: TypeAlias = float | Mapping[str, float] | tuple[tuple[str, float], ...] | None

# In Lab units: the span of a channel's values, the most that its noise may be, and the farthest
# that an outlier may lie from the median.
_SPAN, _NOISE, _REACH = 50.0, 3.0, 100.0
_FEWEST_PAIRS, _SAMPLE = 256, 10_000


def plain_weights(weights: Any) -> LayerWeights:
    """Check the option, and turn a dict into sorted pairs, which cannot change."""
    if weights is None:
        return None
    if not isinstance(weights, Mapping | tuple | list):
        check_number("layer_weights", weights, zero=True)
        return float(weights)
    pairs = list(weights.items() if isinstance(weights, Mapping) else weights)
    for pair in pairs:
        if not (isinstance(pair, tuple | list) and len(pair) == 2 and isinstance(pair[0], str)):
            raise OptionError(f"layer_weights is a number or a dict by name; got {weights!r:.60}")
        check_number(f"the weight of layer {pair[0]!r}", pair[1], zero=True)
    return tuple(sorted((name, float(weight)) for name, weight in pairs))


def weights_by_name(picture: WorkingPicture, weights: LayerWeights) -> dict[str, float]:
    """Return the weight of each of the picture's layers that counts."""
    if isinstance(weights, Mapping | tuple):
        named = dict(weights)
        for name in named:
            picture.layer(name)
        named = dict.fromkeys(picture.layers, 1.0) | named
    else:
        named = dict.fromkeys(picture.layers, 1.0 if weights is None else weights)
    return {name: weight for name, weight in named.items() if weight}


def scaled_planes(picture: WorkingPicture, weights: LayerWeights) -> Floats | None:
    """Return the channels that count as K x h x w in Lab units, or None if there are none."""
    planes = []
    for name, weight in weights_by_name(picture, weights).items():
        channels = np.moveaxis(np.atleast_3d(picture.layers[name]), 2, 0)
        scaled = [each for each in map(_scaled, channels) if each is not None]
        # However many channels a layer has, together they span no more than a single one may.
        together = max(math.hypot(*(span for _, span in scaled)) / _SPAN, 1.0)
        planes += [plane * np.float32(weight / together) for plane, _ in scaled]
    return np.stack(planes) if planes else None


def _scaled(channel: Floats) -> tuple[Floats, float] | None:
    """Return a channel in Lab units with its span, or None if it is constant or mere noise."""
    plane = channel.astype(np.float64)
    known = plane[~np.isnan(plane)]
    if not known.size:
        return None
    low, median, high = np.percentile(_some(known), [1, 50, 99]).tolist()
    span = high - low or float(np.ptp(known))  # a small object on an even ground
    if not span:
        return None
    # Noise is measured over several pixels, since a layer may have been enlarged.
    steps = _steps(plane, max(1, min(plane.shape) // 50))
    noise = 1.05 * float(np.median(np.abs(_some(steps)))) if len(steps) >= _FEWEST_PAIRS else 0.0
    gain = min(_SPAN / span, _NOISE / noise if noise else math.inf)
    plane = ((plane - median) * gain).clip(-_REACH, _REACH)
    trust = _coherence(plane)
    return ((plane * trust).astype(np.float32), span * gain * trust) if trust else None


def _coherence(plane: Floats) -> float:
    """Return 0 if neighbors are only alike by chance, rising to 1 at a correlation of 0.1."""
    steps = _steps(plane, 1)
    if len(steps) < _FEWEST_PAIRS:
        return 1.0
    correlation = 1 - np.mean(steps**2) / (2 * np.nanvar(plane))
    return float(np.clip(10 * (correlation - 5 / math.sqrt(len(steps))), 0, 1))


def _some(values: Floats) -> Floats:
    """Return enough for a percentile. The odd stride seldom falls in step with the rows."""
    return values[:: len(values) // _SAMPLE | 1]


def _steps(plane: Floats, lag: int) -> Floats:
    steps = np.append(plane[lag:] - plane[:-lag], plane[:, lag:] - plane[:, :-lag])
    unknown = np.isnan(steps)
    return np.asarray(steps[~unknown] if unknown.any() else steps)


def filled(planes: Floats) -> Floats:
    """Give each unknown pixel the value of the nearest known one."""
    if not np.isnan(planes).any():
        return planes
    from scipy.ndimage import distance_transform_edt

    planes = planes.copy()
    for plane in planes:
        if (unknown := np.isnan(plane)).any():
            nearest = distance_transform_edt(unknown, return_distances=False, return_indices=True)
            plane[:] = plane[tuple(nearest)]
    return planes
