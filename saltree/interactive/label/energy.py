"""The energy of a labelling, over the leaves. Its constants were chosen on training pictures."""

import numpy as np

from saltree._internal.arrays import sample
from saltree._internal.numerics import one_thread, squared_distances
from saltree._internal.types import Floats
from saltree.graph import Regions
from saltree.graph.schema import EMBEDDING, network_features
from saltree.inference.energy import Energy, is_missing

# How fast a pull falls with the distance in each space: that of a mark, and that of a neighbor.
_FEATURES, _EMBEDDING, _COLOR = (6.0, 1.2), (6.0, 3.8), (0.3, 0.0)
_COUPLING, _TRUST_IN_EXAMPLES, _DOUBT = 0.6, 0.1, 1e-6
_MOST_COMPARED = 256  # of the marked leaves of one label


def label_energy(regions: Regions, held: Floats, likeness: Floats | None, reach: float) -> Energy:
    """Pull each leaf toward the labels of marked leaves like it, of examples, and of its neighbors.

    `held` has each leaf's share of each label, or NaN if it is not marked. `likeness` has the
    scores of the examples in the same form.
    """
    leaves, edges = np.flatnonzero(regions.is_leaf), regions.adjacency
    spaces, area = _spaces(regions), regions["area"][leaves]
    pulls = _DOUBT + _pulls_of_marks(spaces, held)
    if likeness is not None:
        pulls += _TRUST_IN_EXAMPLES * likeness
    total = pulls.sum(axis=1)

    among = regions.is_leaf[edges.first] & regions.is_leaf[edges.second]
    first, second = (leaves.searchsorted(end[among]) for end in (edges.first, edges.second))
    gap = sum(rate * np.linalg.norm(x[first] - x[second], axis=1) for x, (_, rate) in spaces)
    contact = edges.nonnegative("boundary")[among] ** 2 / area.mean()
    coupling = reach * _COUPLING * edges.nonnegative("weight")[among] * contact * np.exp(-gap)
    first, second, coupling = (each[coupling > 0] for each in (first, second, coupling))
    confidence = total * (area / area.mean()) ** 2
    evidence = pulls / total[:, None]
    return Energy(regions.nodes[leaves], evidence, confidence, first, second, coupling, held)


def _spaces(regions: Regions) -> list[tuple[Floats, tuple[float, float]]]:
    """Describe the leaves by what the graph has, so that two of them are about 1 apart."""
    spaces = []
    for name in network_features(regions.graph):
        if name in regions.data[0]:
            values = regions[name][regions.is_leaf].astype(np.float32)
            if name != EMBEDDING:  # each feature counts alike, and only the direction
                values = (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-6)
                values /= np.linalg.norm(values, axis=1, keepdims=True) + 1e-9
            spaces.append((values, _EMBEDDING if name == EMBEDDING else _FEATURES))
    spaces.append((regions["lab"][regions.is_leaf], _COLOR if spaces else _FEATURES))
    return [(x / np.sqrt(2 * x.var(axis=0).sum() + 1e-9), rates) for x, rates in spaces]


def _pulls_of_marks(spaces: list[tuple[Floats, tuple[float, float]]], held: Floats) -> Floats:
    """Return, for each leaf and label, how like it the most alike leaf of that label is."""
    pulls, marked = np.zeros(held.shape), np.flatnonzero(~is_missing(held))
    labels = held[marked].argmax(axis=1)
    with one_thread("numpy"):
        for label in np.unique(labels):
            rows = sample(marked[labels == label].tolist(), _MOST_COMPARED)
            gaps = [rate * np.sqrt(squared_distances(x, x[rows])) for x, (rate, _) in spaces]
            pulls[:, label] = np.exp(-np.sum(gaps, axis=0).min(axis=1))
    return pulls
