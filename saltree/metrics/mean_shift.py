"""Adaptive thresholding by mean-shift segments (Achanta et al. 2009), as Kong et al. evaluate."""

import numpy as np

from saltree._internal.jit import summing_kernel
from saltree._internal.options import check_count, check_number
from saltree._internal.types import Floats, Ints
from saltree.errors import ImageError
from saltree.graph.partition import Partition
from saltree.graph.raster import Picture
from saltree.graph.trees import components
from saltree.image import ImageLike
from saltree.metrics.confusion import Confusion
from saltree.metrics.map_input import read_pair

_MAX_SHIFTS = 20


def mean_shift_segments(
    image: ImageLike, spatial: int = 7, color: float = 10.0, min_size: int = 20
) -> Ints:
    """Segment an image by mean shift in position and CIELab (Comaniciu and Meer 2002).

    Each pixel climbs to a mode within `spatial` pixels and `color` units. Neighbors whose modes are
    within half of `color` form a segment, and one below `min_size` joins its closest neighbor.
    """
    check_count("spatial", spatial)
    check_number("color", color)
    check_count("min_size", min_size)
    picture = Picture.read(image, None)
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
    saliency: ImageLike, mask: ImageLike, segments: Ints, *, rescale: bool = True
) -> tuple[float, float]:
    """Score the segments whose mean saliency is above twice that of the whole map."""
    values, objects = read_pair(saliency, mask, rescale=rescale)
    if segments.shape != values.shape:
        raise ImageError(f"the map has shape {values.shape}; its image, {segments.shape}")
    sums, sizes = np.bincount(segments.ravel(), values.ravel()), np.bincount(segments.ravel())
    counts = Confusion.compare((sums > 2 * values.mean() * sizes)[segments], objects)
    return float(counts.precision()), float(counts.recall())
