"""Adaptive thresholding by mean-shift segments (Achanta et al. 2009), as Kong et al. evaluate."""

from __future__ import annotations

import numpy as np

from saltree._internal.jit import summing_kernel
from saltree._internal.options import check_count, check_number
from saltree._internal.types import Floats, Ints
from saltree.errors import ImageError
from saltree.graph.arrays.partition import Partition
from saltree.graph.arrays.trees import components
from saltree.image import ImageLike
from saltree.image.masks import Mask, MaskLike, MaskValues
from saltree.image.working import WorkingPicture
from saltree.metrics.map_scores import counted_pixels, map_for
from saltree.metrics.segmentation import region_numbers
from saltree.metrics.thresholds import Confusion

_MAX_SHIFTS = 20


def mean_shift_segments(
    image: ImageLike, spatial: int = 7, color: float = 10.0, min_size: int = 20
) -> Ints:
    """Segment an image by mean shift in position and CIELab (Comaniciu and Meer 2002).

    Each pixel climbs to a mode within `spatial` pixels and `color` units. Neighbors whose modes are
    within half of `color` form a segment, and one below `min_size` joins its closest neighbor.

    Parameters
    ----------
    image : path, PIL image or array
        The picture, which is segmented at its full size.
    spatial : int
        The radius in pixels.
    color : float
        The radius in CIELab.
    min_size : int
        The least number of pixels in a segment.

    Returns
    -------
    H x W array of int
        The segment of each pixel, from 0 up.

    Raises
    ------
    ImageError
        If the picture cannot be read.
    OptionError
        If a radius or the size is not positive.

    References
    ----------
    Comaniciu and Meer (2002), Mean shift: a robust approach toward feature space analysis.

    Examples
    --------
    >>> halves = np.repeat([[0.0, 1.0]], 8, axis=1).repeat(8, axis=0)
    >>> np.unique(mean_shift_segments(halves)).tolist()
    [0, 1]
    """
    check_count("spatial", spatial)
    check_number("color", color)
    check_count("min_size", min_size)
    picture = WorkingPicture.read(image, None)
    modes = _climb(picture.planes, int(spatial), np.float32(color)).reshape(-1, 3)
    before, after = picture.grid.neighbor_pairs()
    alike = np.square(modes[before] - modes[after]).sum(axis=1) < (color / 2) ** 2
    labels = components(len(modes), before[alike], after[alike]).reshape(picture.grid.shape)
    while True:
        partition = Partition.measure(picture, labels)
        first, second, _ = partition.boundaries
        own, other = np.append(first, second), np.append(second, first)
        small = partition.moments.area[own] < min_size
        if not small.any():
            return labels
        own, other, lab = own[small], other[small], partition.moments.lab
        order = np.lexsort((np.square(lab[own] - lab[other]).sum(axis=1), own))
        closest = order[np.unique(own[order], return_index=True)[1]]
        labels = components(len(partition), own[closest], other[closest])[labels]


@summing_kernel
def _climb(lab: Floats, spatial: int, color: np.float32) -> Floats:
    _, height, width = lab.shape
    modes = np.empty((height, width, 3), np.float32)
    for row in range(height):
        for column in range(width):
            y, x = row, column
            light, red, yellow = lab[0, y, x], lab[1, y, x], lab[2, y, x]
            for _ in range(_MAX_SHIFTS):
                count = dy = dx = d0 = d1 = d2 = np.float32(0)
                for v in range(max(y - spatial, 0), min(y + spatial + 1, height)):
                    reach = int(np.sqrt(spatial**2 - (v - y) ** 2))
                    for u in range(max(x - reach, 0), min(x + reach + 1, width)):
                        e0, e1, e2 = lab[0, v, u] - light, lab[1, v, u] - red, lab[2, v, u] - yellow
                        near = np.float32(e0 * e0 + e1 * e1 + e2 * e2 < color * color)
                        count += near
                        dy, dx = dy + near * np.float32(v - y), dx + near * np.float32(u - x)
                        d0, d1, d2 = d0 + near * e0, d1 + near * e1, d2 + near * e2
                if count == 0:
                    break
                light, red, yellow = light + d0 / count, red + d1 / count, yellow + d2 / count
                down, across = round(dy / count), round(dx / count)
                y, x = y + down, x + across
                if down == 0 and across == 0 and d0 * d0 + d1 * d1 + d2 * d2 < 0.1 * count * count:
                    break
            modes[row, column, 0], modes[row, column, 1], modes[row, column, 2] = light, red, yellow
    return modes


def segment_precision_recall(
    saliency: ImageLike,
    mask: MaskLike,
    segments: Ints,
    *,
    rescale: bool = True,
    resize: bool = False,
    object_values: MaskValues = None,
    ignore_values: MaskValues = None,
) -> tuple[float, float]:
    """Score the segments whose mean saliency is above twice that of the whole map.

    Parameters
    ----------
    saliency, mask : path, PIL image or array
        As in `score_map`.
    segments : H x W array of int
        Each value is one segment, as in the result of `mean_shift_segments`.
    rescale, resize, object_values, ignore_values : optional
        As in `score_map`.

    Returns
    -------
    precision : float
        The share of the selected pixels that are object.
    recall : float
        The share of the object that is selected.

    Raises
    ------
    ImageError
        If either cannot be read, the mask's meaning is in doubt, the segments are no integers, or
        the sizes differ.

    References
    ----------
    Achanta et al. (2009), Frequency-tuned salient region detection.

    Examples
    --------
    >>> mask = np.array([[True, True, False, False]])
    >>> segment_precision_recall(np.array([[1.0, 0, 0, 0]]), mask, np.array([[0, 1, 1, 1]]))
    (1.0, 0.5)
    """
    truth = Mask.read(mask, object_values=object_values, ignore_values=ignore_values)
    whole = map_for(truth, saliency, mask, rescale=rescale, resize=resize)
    return score_segments(whole, truth, region_numbers(segments, "the segments"))


def score_segments(whole: Floats, truth: Mask, segments: Ints) -> tuple[float, float]:
    """Return precision and recall by segments, for what `map_for` returns."""
    if segments.shape != whole.shape:
        raise ImageError(f"the map has shape {whole.shape}; its image, {segments.shape}")
    values, objects, labels = (
        counted_pixels(each, truth)[0] for each in (whole, truth.objects, segments)
    )
    sums, sizes = np.bincount(labels, values), np.bincount(labels)
    counts = Confusion.compare((sums > 2 * values.mean() * sizes)[labels], objects)
    return float(counts.precision()), float(counts.recall())
