"""From the decoder's planes to the leaves of an object tree."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from saltree._internal.jit import kernel
from saltree._internal.types import Floats
from saltree.backbones.network import Decoded
from saltree.builders.merges import merge_small_first
from saltree.builders.object_shapes import FlatShapes
from saltree.builders.segmenters.watershed import basins
from saltree.graph.arrays.labels import Labels
from saltree.graph.arrays.partition import Partition
from saltree.graph.arrays.statistics import grid_sums, resized
from saltree.graph.arrays.trees import components
from saltree.image.working import WorkingPicture

#: The first round of merging stops at so many regions, so a smaller tree is the top of that one.
FEWEST_LEAVES = 500
#: With flat shapes it goes on to so many, since the second round does not know their outlines.
_FEWEST_WITH_SHAPES = 200

#: The weights of the decoder's three contour maps: of all objects, regions and salient objects.
_MIX = np.array([0.3, 0.5, 0.2], np.float32)
#: The most that plain edges add to the contours, and the slope in Lab that adds half of that.
_EDGES, _HALF_SLOPE = 0.1, 10.0


class Look(NamedTuple):
    """What a network says of one box of the working picture."""

    box: tuple[slice, slice]
    decoded: Decoded
    #: For each pixel of the box, how far this look replaces those before it, in 0-1.
    share: Floats


def contour_map(picture: WorkingPicture, decoded: Decoded) -> Floats:
    """Return the mix of the decoder's contours, at the working size."""
    mixed = np.einsum("k,kij->ij", _MIX, decoded.contours)
    return resized(mixed, picture.grid.working_shape).clip(0, 1)


def find_leaves(
    picture: WorkingPicture,
    contours: Floats,
    n_regions: int | None,
    plain_edges: bool,
    flat_shapes: bool,
    looks: Sequence[Look],
) -> Partition:
    """Merge the basins of the contours. Plain edges and flat shapes keep what those miss."""
    relief = contours + _plain_edges(picture.planes) if plain_edges else contours
    shapes = FlatShapes.find(picture) if flat_shapes else None
    found = Partition.measure(picture, basins(relief, shapes.zones if shapes else None))
    area = seen_area(found, looks)
    fewest = _FEWEST_WITH_SHAPES if shapes else FEWEST_LEAVES
    n_leaves = scaled_count(n_regions and max(n_regions, fewest), found, area)
    n_merges = len(found) - n_leaves
    if n_merges <= 0:
        return found
    strength = along_cracks(found, relief)
    if shapes:  # a shape's own pieces join first, however strong the contour that runs along it
        strength += shapes.crossed_by(found.cracks)
    children, _ = merge_small_first(found, strength, n_merges, area)
    unions = len(found) + np.arange(n_merges)
    leaf = components(len(found) + n_merges, children.ravel(), unions.repeat(2))
    return found.merged(leaf[: len(found)])


def seen_area(partition: Partition, looks: Sequence[Look]) -> Floats:
    """Return each region's area as the network saw it: a box is as large as the whole picture."""
    scale = np.ones(len(partition))
    for look in looks:
        scale += _shares(partition, look) * (partition.labels.size / look.share.size - scale)
    return partition.moments.area * scale


def scaled_count(n_regions: int | None, partition: Partition, area: Floats) -> int:
    """Return the number of leaves that gives `n_regions` to each picture's worth of `area`."""
    if n_regions is None:
        return len(partition)
    return round(n_regions * float(area.sum() / partition.moments.area.sum()))


def along_cracks(partition: Partition, plane: Floats) -> Floats:
    """Read each crack at the higher of its two pixels, since a thin ridge lies on one side only."""
    return np.maximum(plane.take(partition.cracks.before), plane.take(partition.cracks.after))


def pool_leaves(leaves: Partition, decoded: Decoded, looks: Sequence[Look]) -> dict[str, Floats]:
    """Return each leaf's means of what the networks give. The saliency holds the looks already."""
    labels, counts = Labels(leaves.labels[None]), leaves.moments.n_pixels
    saliency = resized(decoded.saliency, leaves.labels.shape)
    sums = np.bincount(leaves.labels.ravel(), saliency.ravel())
    features, embedding = _grid_means(labels, decoded)
    for look in looks:
        part = Labels(leaves.labels[look.box][None])
        inside, share = part.nodes, _shares(leaves, look)[part.nodes, None]
        close_features, close_embedding = _grid_means(part, look.decoded)
        # Only distances within one embedding mean something. Unshifted, the box would be an object.
        close_embedding += np.average(embedding[inside] - close_embedding, 0, part.counts[inside])
        features[inside] += share * (close_features - features[inside])
        embedding[inside] += share * (close_embedding - embedding[inside])
    return {"saliency": sums / counts, "backbone": features, "embedding": embedding}


def _grid_means(labels: Labels, decoded: Decoded) -> list[Floats]:
    """Return the mean features and embedding of each label that occurs."""
    counts = labels.counts[labels.nodes, None].astype(np.float32)
    grids = decoded.features, decoded.embedding
    return [grid_sums(labels, grid)[labels.nodes] / counts for grid in grids]


def _shares(partition: Partition, look: Look) -> Floats:
    """Return the mean share of a look in each region."""
    sums = np.bincount(partition.labels[look.box].ravel(), look.share.ravel(), len(partition))
    return sums / partition.moments.n_pixels


@kernel
def _plain_edges(lab: Floats) -> Floats:
    """Return the slope of the colors by Sobel's filter, brought into 0 to `_EDGES`."""
    _, height, width = lab.shape
    edges, squares = np.empty((height, width), np.float32), np.empty(width, np.float32)
    sums, steps = np.empty(width + 2, np.float32), np.empty(width + 2, np.float32)
    for y in range(height):
        squares[:] = 0
        for plane in lab:
            above, own, below = plane[max(y - 1, 0)], plane[y], plane[min(y + 1, height - 1)]
            for x in range(width):
                sums[x + 1], steps[x + 1] = above[x] + 2 * own[x] + below[x], below[x] - above[x]
            sums[0], sums[-1], steps[0], steps[-1] = sums[1], sums[-2], steps[1], steps[-2]
            for x in range(width):
                across, down = sums[x + 2] - sums[x], steps[x] + 2 * steps[x + 1] + steps[x + 2]
                squares[x] += across * across + down * down
        for x in range(width):
            slope = math.sqrt(squares[x]) / 8
            edges[y, x] = _EDGES * slope / (slope + _HALF_SLOPE)
    return edges
