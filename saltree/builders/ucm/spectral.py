"""sPb: the gradients of the eigenvectors of intervening-contour affinities."""

from functools import cache

import numpy as np

from saltree._internal.jit import kernel
from saltree._internal.sparse import factors
from saltree._internal.types import Floats
from saltree.graph.arrays.labels import look_up
from saltree.graph.arrays.partition import Boundaries, Cracks, contact
from saltree.builders.segmenters.watershed import basins, crack_sites
from saltree.builders.ucm.filters import ANGLES, N_ORIENTATIONS, correlate, rotated_window
from saltree.image import Grid

N_EIGENVECTORS = 16
_RHO = 0.06  # a contour this much stronger divides an affinity by e
# Of the affinities inside a basin. Without them a wide, flat ground would weigh next to nothing.
_INNER_SHARE = 0.2
# Added to each eigenvalue: it bounds the weight of a vector that cuts out a lone object.
_SHIFT = 1e-5
_DENSE_BELOW = 128
_SIGMA = 1.0
_NORMALS = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)]).astype(np.float32)


def spectral_gradients(mpb: Floats) -> Floats:
    """Return sPb for mPb, both orientations x h x w.

    The graph's nodes are the watershed basins of mPb. Next to no contour intervenes between two
    pixels of one basin, so their eigenvectors would differ little.
    """
    relief = mpb.max(axis=0)
    labels = basins(relief)
    spb = np.zeros(mpb.shape, np.float32)
    if labels.any():
        cracks = Cracks.find(labels, Grid.fit(labels.shape, None))
        between = cracks.boundaries(_affinity(mpb.take(crack_sites(mpb, labels, cracks))))
        within = _INNER_SHARE * np.bincount(labels.ravel(), _affinity(relief).ravel())
        values, vectors = smallest_modes(between, within)
        weights = 1 / np.ptp(vectors, axis=1) / np.sqrt(values + _SHIFT)
        for vector in (weights[:, None] * vectors).astype(np.float32, order="C"):
            gradient = correlate(look_up(vector, labels), _derivatives())
            _add_slopes(spb, np.ascontiguousarray(gradient), _NORMALS)
    return spb


def _affinity(contour: Floats) -> Floats:
    # The paper's mPb ends at 1, which keeps every affinity above rounding errors.
    affinity: Floats = np.exp(-np.tanh(contour.clip(0)) / _RHO)
    return affinity


def smallest_modes(between: Boundaries, within: Floats) -> tuple[Floats, Floats]:
    """Solve (D - W) v = lambda D v on a connected graph, and leave out the constant vector.

    `within` is the diagonal of W. Each vector is a row, of arbitrary length and sign.
    """
    from scipy import sparse
    from scipy.sparse.linalg import LinearOperator, eigsh

    first, second, affinity = between
    n = len(within)
    outer = contact(between, n)
    scale = (outer + within) ** -0.5
    upper = sparse.csc_array((affinity * scale[first] * scale[second], (first, second)), (n, n))
    shifted = sparse.diags_array(outer * scale**2 + _SHIFT, format="csc") - upper - upper.T
    if n < _DENSE_BELOW:
        values, vectors = np.linalg.eigh(shifted.toarray())
    else:
        values, vectors = eigsh(
            shifted,
            N_EIGENVECTORS + 1,
            sigma=0,
            OPinv=LinearOperator((n, n), factors(shifted).solve, dtype=float),
            v0=np.random.default_rng(0).normal(size=n),
            tol=1e-4,
        )
    kept = np.argsort(values)[1 : N_EIGENVECTORS + 1]
    return values[kept] - _SHIFT, vectors.T[kept] * scale


@cache
def _derivatives() -> Floats:
    """Return the derivatives of a Gaussian, down the rows and along the columns."""
    along, across = (each[:: N_ORIENTATIONS // 2] for each in rotated_window(round(2 * _SIGMA)))
    filters: Floats = across.round(9) * np.exp(-(along**2 + across**2) / (2 * _SIGMA**2))
    filters /= np.abs(filters[0]).sum()
    return filters


@kernel
def _add_slopes(spb: Floats, gradient: Floats, normals: Floats) -> None:
    for row in range(spb.shape[1]):
        down, across = gradient[0, row], gradient[1, row]
        for orientation in range(len(spb)):
            total = spb[orientation, row]
            cos, sin = normals[orientation, 0], normals[orientation, 1]
            for i in range(len(total)):
                total[i] += abs(cos * down[i] + sin * across[i])
