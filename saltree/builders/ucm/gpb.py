"""The contour detector gPb (Arbelaez et al. 2011, section 3): local cues plus a spectral one."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from saltree._internal.jit import kernel
from saltree._internal.numerics import factors, one_thread
from saltree._internal.types import Floats
from saltree.builders.segmenters.watershed import basins, crack_sites
from saltree.builders.ucm.filters import ANGLES, N_ORIENTATIONS, correlate, rotated_window
from saltree.builders.ucm.local_cues import LocalCues, local_gradients, weighted_sum
from saltree.graph.arrays.labels import look_up
from saltree.graph.arrays.partition import Boundaries, Cracks, contact
from saltree.image import DEFAULT_WORKING_SIZE, Grid, ImageLike
from saltree.image.working import MAX_COSTLY_PIXELS, WorkingPicture

WEIGHTS_FILE = Path(__file__).with_name("weights.json")

N_EIGENVECTORS = 16
_RHO = 0.06  # a contour this much stronger divides an affinity by e
# The weight of the affinities inside a basin. Without them a wide, flat ground would not count.
_INNER_SHARE = 0.2
# Added to each eigenvalue: it bounds the weight of a vector that cuts out a lone object.
_SHIFT = 1e-5
_DENSE_BELOW = 128  # with fewer basins, a dense solver finds the eigenvectors
_SIGMA = 1.0  # of the Gaussian derivatives
_NORMALS = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)]).astype(np.float32)


class Weights(NamedTuple):
    """What ``recipes/contours.py`` fits. The arrays are scales x cues."""

    mpb: Floats
    gpb: Floats
    spb: Floats


def gpb(
    image: ImageLike, *, oriented: bool = False, working_size: int | None = DEFAULT_WORKING_SIZE
) -> Floats:
    """Detect contours with gPb, the detector of Arbelaez, Maire, Fowlkes and Malik (2011).

    Parameters
    ----------
    image : path, PIL image or array
        The picture.
    oriented : bool
        Return all eight orientations, and not only the strongest. Channel k answers to contours
        that lie k * 22.5 degrees counterclockwise from the horizontal.
    working_size : int or None
        Analyze at most this number squared of pixels. None keeps the full size.

    Returns
    -------
    ndarray of float32, H x W or H x W x 8
        Contour strength in 0-1 at the size of the input. The ridges are not thinned.

    Notes
    -----
    Lengths are in working pixels, and every stage has eight orientations.

    1. A pixel's L, a and b each vote into three neighboring bins, which are 16 units wide for L
       and 7 for a and b. Its texture is one of 24 textons, which k-means finds in each picture
       from the responses of L to eight odd filters, eight even ones and a center-surround one.
    2. A gradient is the chi-squared distance between the histograms of the halves of a disc,
       smoothed by a parabola across the contour. The radii are 3, 6 and 12 for brightness, and
       5, 10 and 20 for a, b and texture. mPb is a weighted sum of these twelve gradients.
    3. The watershed basins of mPb are the nodes of a graph. Each pixel side between two basins
       adds ``exp(-tanh(mPb) / 0.06)`` to their affinity in W, with mPb read in the orientation of
       the boundary. A basin's own pixels add a fifth of that to the diagonal, and D holds W's
       row sums.
    4. The first 16 non-constant solutions of ``(D - W) v = lambda D v`` are scaled to a range of
       1, and divided by ``sqrt(lambda + 1e-5)``. sPb sums the absolute values of their
       directional Gaussian derivatives.
    5. gPb is ``x / (1 + x)``, where x is a second weighted sum, of the gradients and sPb.

    References
    ----------
    P. Arbelaez, M. Maire, C. Fowlkes and J. Malik, "Contour detection and hierarchical image
    segmentation", 2011, section 3.

    Examples
    --------
    >>> import saltree
    >>> photo = saltree.demo_photo()
    >>> saltree.gpb(photo).shape == photo.shape[:2]
    True
    """
    picture = WorkingPicture.read(image, working_size, MAX_COSTLY_PIXELS)
    contours = oriented_contours(picture.planes)
    return picture.grid.enlarge(np.dstack(list(contours)) if oriented else contours.max(axis=0))


@one_thread("scipy.sparse.linalg")
def oriented_contours(lab: Floats) -> Floats:
    """Return gPb in 0-1, orientations x h x w, for Lab planes."""
    return combine(local_gradients(lab), _fitted_weights())


def combine(gradients: LocalCues, weights: Weights) -> Floats:
    """Globalize the local cues, and add the result to them."""
    total = weighted_sum(gradients, weights.gpb)
    total += np.float32(weights.spb) * spectral_gradients(weighted_sum(gradients, weights.mpb))
    np.maximum(total, 0, out=total)
    total /= 1 + total  # into 0-1, so slowly that the strongest contours keep their order
    return total


@cache
def _fitted_weights() -> Weights:
    stored = json.loads(WEIGHTS_FILE.read_text("utf-8"))
    return Weights(**{name: np.array(values) for name, values in stored.items()})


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
