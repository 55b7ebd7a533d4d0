"""The binary partition tree (Vilaplana 2015, section 3.1)."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from saltree._internal.arrays import numbered
from saltree._internal.options import check_choice, check_count, check_flag, check_number
from saltree._internal.parts import set_field
from saltree._internal.types import Floats, Ints
from saltree.builders.base import Builder, check_tree_size
from saltree.builders.merges import COLOR_COSTS, MergeCost, merge_by_color
from saltree.builders.segmenters.slic import connect, slic
from saltree.errors import OptionError
from saltree.graph import Hierarchy
from saltree.graph.arrays.partition import Partition
from saltree.graph.build import assemble_tree, check_tree_options, number_labels
from saltree.image import ImageLike, Layers, Picture
from saltree.image.grid import DEFAULT_WORKING_SIZE
from saltree.image.working import MAX_COSTLY_PIXELS, MAX_WORKING_PIXELS, WorkingPicture

#: One weight for all layers, or one for each by name. None gives each the weight 1.
LayerWeights: TypeAlias = float | Mapping[str, float] | tuple[tuple[str, float], ...] | None

# In Lab units: the span of a channel's values, the most that its noise may be, and the farthest
# that an outlier may lie from the median.
_SPAN, _NOISE, _REACH = 50.0, 3.0, 100.0
_FEWEST_PAIRS, _SAMPLE = 256, 10_000


STARTS = ("superpixels", "flat_zones", "pixels")
_SUPERPIXELS = 1200


@dataclass(frozen=True)
class BPT(Builder):
    """The builder of `saltree.bpt`, as a part of a model.

    Parameters
    ----------
    n_regions, start, n_superpixels, cost, adjacency, working_size : optional
        As in `saltree.bpt`.
    layer_weights, auto_exposure : optional
        As in `saltree.bpt`.

    Examples
    --------
    >>> import saltree
    >>> builder = saltree.builders.BPT(n_regions=20, cost="area")
    >>> len(builder(saltree.demo_photo()).leaves)
    20
    """

    name = "bpt"

    n_regions: int | None = 100
    start: str | ArrayLike = "superpixels"
    n_superpixels: int | None = None
    cost: str | MergeCost = "ward_boundary"
    adjacency: str = "all"
    working_size: int | None = DEFAULT_WORKING_SIZE
    layer_weights: LayerWeights = None
    auto_exposure: bool = False

    def __post_init__(self) -> None:
        check_tree_size(self.n_regions, self.adjacency, self.working_size)
        check_flag("auto_exposure", self.auto_exposure)
        if not callable(self.cost):
            check_choice("cost", self.cost, COLOR_COSTS)
        if isinstance(self.start, str):
            check_choice("start", self.start, STARTS)
        elif self.working_size not in (None, DEFAULT_WORKING_SIZE):
            raise OptionError("working_size= does not go with labels, which keep their full size")
        else:
            set_field(self, "start", np.asarray(self.start))
        if self.n_superpixels is not None:
            check_count("n_superpixels", self.n_superpixels)
            if not (isinstance(self.start, str) and self.start == "superpixels"):
                raise OptionError('n_superpixels= goes with start="superpixels" only')
        set_field(self, "layer_weights", _plain_weights(self.layer_weights))
        is_fixed = not isinstance(self.start, str) or self.start == "pixels"
        if self.layer_weights and is_fixed and callable(self.cost):
            raise OptionError("layer_weights= is of no use with this start and a cost of your own")

    def build(self, image: ImageLike) -> Hierarchy:
        if isinstance(self.start, str):
            limit = MAX_WORKING_PIXELS if self.start == "superpixels" else MAX_COSTLY_PIXELS
            picture = WorkingPicture.read(
                image, self.working_size, limit, auto_exposure=self.auto_exposure
            )
            extra = _scaled_planes(picture, self.layer_weights)
            labels, values = self._first_labels(picture, extra, self.start), None
        else:
            # A smaller size would lose small regions.
            picture = WorkingPicture.read(image, None, auto_exposure=self.auto_exposure)
            extra = _scaled_planes(picture, self.layer_weights)
            labels, values = number_labels(self.start, picture)
        partition = Partition.measure(picture, labels)
        check_tree_options(self.n_regions, self.adjacency, len(partition))
        merges = merge_by_color(partition, self.cost, extra)
        return assemble_tree(partition, *merges, self.n_regions, self.adjacency, values)

    def _record(self, h: Hierarchy) -> dict[str, Any] | None:
        record = super()._record(h)
        # The weights are recorded only if they had an effect.
        if record is not None:
            del record["layer_weights"]
            if _weights_by_name(h.picture, self.layer_weights):
                record["layer_weights"] = self.layer_weights or 1.0
        return record

    def _first_labels(self, picture: WorkingPicture, extra: Floats | None, start: str) -> Ints:
        if start == "flat_zones":
            colors = picture.rgb.astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)
            for plane in () if extra is None else extra:
                colors = numbered(numbered(plane)[0] * (int(colors.max()) + 1) + colors)[0]
            return connect(colors.astype(np.int32), np.empty((0, 3), np.float32), 0)
        height, width = picture.grid.working_shape
        count = self.n_superpixels or max(_SUPERPIXELS, 3 * (self.n_regions or 0))
        if start == "pixels" or height * width <= 2 * count:
            return np.arange(height * width).reshape(height, width)
        return slic(picture.planes, count, extra=None if extra is None else _filled(extra))


def bpt(
    image: ImageLike,
    n_regions: int | None = BPT.n_regions,
    *,
    start: str | ArrayLike = BPT.start,
    n_superpixels: int | None = BPT.n_superpixels,
    cost: str | MergeCost = BPT.cost,
    adjacency: str = BPT.adjacency,
    working_size: int | None = BPT.working_size,
    layers: Layers | None = None,
    layer_weights: LayerWeights = BPT.layer_weights,
    auto_exposure: bool = BPT.auto_exposure,
) -> Hierarchy:
    """Build a binary partition tree by merging the most similar adjacent regions in CIELab.

    Parameters
    ----------
    image : path, PIL image or array
        The picture.
    n_regions : int or None
        Keep the top of the tree, with so many leaves, or fewer if the start has fewer regions.
        None keeps every region of the start.
    start : {"superpixels", "flat_zones", "pixels"} or array of int, H x W
        The partition that merging starts from. Each value of a label image is one region,
        at the full size, and a leaf that is one of those has that value as its ``label``.
    n_superpixels : int, optional
        About how many superpixels to start from: by default 1,200, or 3 * `n_regions` if
        that is more.
    cost : {"ward_boundary", "ward", "area", "min_area"} or callable
        For areas A and B, mean colors d apart and a common boundary of length L, these are
        AB/(A+B) d^2 / L, AB/(A+B) d^2, the paper's 2AB/(A+B) d, and min(A, B) d. Your own
        ``cost(a, b, boundary)`` gets two regions with `area`, `lab` and `layers`, and L. `layers`
        has the mean of each layer by name, and NaN where no pixel is known.
    adjacency : {"all", "leaves"}
        Give adjacency edges to the regions of every cut, or to the leaves only.
    working_size : int or None
        Analyze at most this number squared of pixels. None keeps the full size.
    layers : dict, optional
        Values beside the colors, by name, as in `saltree.with_layers`. The start and the built-in
        costs take them as further channels, scaled so that a layer spans 50 units of CIELab, or
        fewer if it is noisy. Unknown values count in no distance.
    layer_weights : float or dict, optional
        A factor on that scale, for all layers or by name. The default is 1, and 0 leaves one out.
    auto_exposure : bool
        First stretch the picture's tones to the full range, so that exposure and bit depth do not
        matter. The graph keeps the stretched pixels.

    Returns
    -------
    Hierarchy
        A merge tree with the leaves 0 to N - 1, in which merge i made node N + i.

    Notes
    -----
    A tree has about ten adjacency edges for each leaf, but many specks on a flat ground can give
    one for nearly every pair of regions. ``adjacency="leaves"`` avoids that. Cuts, levels and cues
    then derive the other edges, with the default weight.

    A layer's channel is scaled so that the span from its 1st to its 99th percentile is 50 units,
    and is cut off 100 units from its median. It is scaled down until its noise is at most 3 units,
    and left out if neighboring pixels are alike only by chance. The channels of one layer together
    span at most 50 units.

    References
    ----------
    P. Salembier and L. Garrido, "Binary partition tree as an efficient representation for image
    processing, segmentation, and information retrieval", 2000. V. Vilaplana, "Saliency maps on
    image hierarchies", 2015, section 3.1.

    Examples
    --------
    >>> import saltree
    >>> len(saltree.bpt(saltree.demo_photo(), 20, cost="area").leaves)
    20
    """
    builder = BPT(
        n_regions, start, n_superpixels, cost, adjacency, working_size, layer_weights, auto_exposure
    )
    return builder(Picture.read(image, layers))


def _plain_weights(weights: Any) -> LayerWeights:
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


def _weights_by_name(picture: WorkingPicture, weights: LayerWeights) -> dict[str, float]:
    """Return the weight of each of the picture's layers that counts."""
    if isinstance(weights, Mapping | tuple):
        named = dict(weights)
        for name in named:
            picture.layer(name)
        named = dict.fromkeys(picture.layers, 1.0) | named
    else:
        named = dict.fromkeys(picture.layers, 1.0 if weights is None else weights)
    return {name: weight for name, weight in named.items() if weight}


def _scaled_planes(picture: WorkingPicture, weights: LayerWeights) -> Floats | None:
    """Return the channels that count as K x h x w in Lab units, or None if there are none."""
    planes = []
    for name, weight in _weights_by_name(picture, weights).items():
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
    span = high - low or float(np.ptp(known))  # the percentiles miss a small object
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
    """Return a sample for percentiles. An odd stride seldom hits the same columns in each row."""
    return values[:: len(values) // _SAMPLE | 1]


def _steps(plane: Floats, lag: int) -> Floats:
    steps = np.append(plane[lag:] - plane[:-lag], plane[:, lag:] - plane[:, :-lag])
    return np.asarray(steps[~np.isnan(steps)])


def _filled(planes: Floats) -> Floats:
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
