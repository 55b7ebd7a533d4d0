"""The graph-based segmentation of Felzenszwalb and Huttenlocher (2004)."""

import numpy as np

from saltree._internal.jit import kernel
from saltree._internal.types import Bytes, Floats, Ints
from saltree.graph.arrays.trees import number_sets, root_of

_STEPS = np.array([(0, 1), (1, 0), (1, 1), (1, -1)])
_SIGMA = 0.5  # of the smoothing before the edges are weighed


# scikit-image's gives the same maps, but the model `logistic` then takes twice as long.
def felzenszwalb(rgb: Bytes, k: float, min_size: int = 10) -> Ints:
    """Segment H x W x 3 uint8 over 8-neighbors. A larger `k` gives larger regions."""
    from scipy.ndimage import gaussian_filter

    edges = _pack_edges(gaussian_filter(rgb.astype(np.float32), (_SIGMA, _SIGMA, 0)))
    edges.sort()
    weights = (edges >> 32).astype(np.int32).view(np.float32)
    offsets = _STEPS @ (rgb.shape[1], 1)
    labels = _grow(edges, weights, offsets, rgb.size // 3, float(k), int(min_size))
    return labels.reshape(rgb.shape[:2])


@kernel
def _pack_edges(smooth: Floats) -> Ints:
    """Put each edge's weight above its pixel and direction, so that a plain sort orders them."""
    height, width, _ = smooth.shape
    weights = np.empty(4 * height * width, np.float32)
    edges = np.empty(len(weights), np.int64)
    count = 0
    for step in range(4):
        dy, dx = _STEPS[step, 0], _STEPS[step, 1]
        for y in range(height - dy):
            for x in range(max(0, -dx), width - max(0, dx)):
                squared = np.float32(0)
                for channel in range(3):
                    squared += (smooth[y, x, channel] - smooth[y + dy, x + dx, channel]) ** 2
                weights[count], edges[count] = np.sqrt(squared), 4 * (y * width + x) + step
                count += 1
    bits = weights.view(np.int32)  # floats from 0 up have the order of their bits
    for edge in range(count):
        edges[edge] |= np.int64(bits[edge]) << 32
    return edges[:count]


@kernel
def _grow(edges: Ints, weights: Floats, offsets: Ints, n: int, k: float, min_size: int) -> Ints:
    link, size, limit = np.arange(n).astype(np.int32), np.ones(n, np.int32), np.full(n, k)
    pending, n_pending = np.arange(len(edges)), len(edges)
    for absorbing in (False, True):  # the second pass visits only the edges that were refused
        n_refused = 0
        for edge in pending[:n_pending]:
            pixel, step = (edges[edge] & 0xFFFFFFFF) >> 2, edges[edge] & 3
            a, b = link[pixel], link[pixel + offsets[step]]
            if a != b:
                a, b = root_of(link, a), root_of(link, b)
                link[pixel], link[pixel + offsets[step]] = a, b
            if a == b:
                continue
            is_small = absorbing and min(size[a], size[b]) < min_size
            if is_small or (not absorbing and weights[edge] < min(limit[a], limit[b])):
                a, b = min(a, b), max(a, b)
                link[b] = a
                size[a] += size[b]
                limit[a] = weights[edge] + k / size[a]
            else:
                pending[n_refused] = edge
                n_refused += 1
        n_pending = n_refused
    number_sets(link)
    return link
