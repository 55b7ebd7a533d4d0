"""sPb: the gradients of the eigenvectors of intervening-contour affinities."""

from functools import cache

import numpy as np

from saltree._jit import kernel
from saltree._types import Floats, Ints
from saltree.builders.contours.filters import ANGLES, N_ORIENTATIONS, correlate, rotated_window
from saltree.builders.contours.watershed import basins
from saltree.graph.boundaries import Boundaries
from saltree.graph.raster import look_up

N_EIGENVECTORS = 16
_REACH = 5  # the longest link, in pixels
_RHO = 0.1
_SIGMA = 1.0
_EIGENVALUE_FLOOR = 1e-5
_STRIDE = 2
_MODE = 0


def spectral_gradients(mpb: Floats) -> Floats:
    """Return sPb, orientations x h x w, for a plane of local contour strength."""
    labels = basins(mpb)
    values, vectors = smallest_modes(*basin_affinities(mpb, labels))
    spb = np.zeros((N_ORIENTATIONS, *mpb.shape), np.float32)
    normals = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)]).astype(np.float32)
    for value, vector in zip(values, vectors, strict=True):
        if _MODE == 1:
            vector = vector / np.ptp(vector)
        plane = look_up((vector / np.sqrt(value + _EIGENVALUE_FLOOR)).astype(np.float32), labels)
        _add_slopes(spb, np.ascontiguousarray(correlate(plane, _derivatives())), normals)
    return spb


def basin_affinities(mpb: Floats, labels: Ints) -> tuple[Boundaries, Floats]:
    """Sum the pixels' affinities between each two basins, and all that each basin has."""
    passage = np.exp(-mpb / _RHO).astype(np.float32)
    first, second, affinity, degree = _links(
        passage, labels, int(labels.max()) + 1, _rays(_REACH), _STRIDE
    )
    if _MODE == 2:
        degree = np.bincount(labels.ravel()) * (degree.sum() / labels.size)
    return Boundaries.summed(first, second, affinity), degree


def smallest_modes(links: Boundaries, degree: Floats) -> tuple[Floats, Floats]:
    """Solve (D - W) v = lambda D v, and leave out the constant vector.

    Each vector is a row, and has a mean square of 1 when weighted by `degree`.
    """
    from scipy import sparse
    from scipy.sparse.linalg import LinearOperator, eigsh, splu

    n = len(degree)
    first, second, affinity = links
    degree = np.maximum(degree, 1e-12)
    scale = 1 / np.sqrt(degree)
    between = sparse.coo_array((affinity, (first, second)), (n, n))
    between = (between + between.T).tocsc()
    scaling = sparse.diags_array(scale)
    laplacian = scaling @ (sparse.diags_array(between.sum(axis=0)) - between) @ scaling
    if n <= 8 * N_EIGENVECTORS:
        values, vectors = np.linalg.eigh(laplacian.toarray())
    else:
        shifted = (laplacian + _EIGENVALUE_FLOOR * sparse.eye_array(n)).tocsc()
        factors = splu(
            shifted, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}
        )
        values, vectors = eigsh(
            laplacian,
            N_EIGENVECTORS + 1,
            sigma=-_EIGENVALUE_FLOOR,
            OPinv=LinearOperator((n, n), factors.solve, dtype=float),
            v0=np.random.default_rng(0).normal(size=n),
            tol=1e-4,
        )
    kept = np.argsort(values)[1 : N_EIGENVECTORS + 1]
    return values[kept], vectors.T[kept] * scale * np.sqrt(degree.sum())


@cache
def _rays(reach: int) -> Ints:
    """Return the (row, column) steps of straight lines from a pixel, one for each orientation."""
    directions = np.column_stack([-np.sin(ANGLES), np.cos(ANGLES)])
    directions /= np.abs(directions).max(axis=1, keepdims=True)
    rays: Ints = np.rint(directions[:, None] * np.arange(1, reach + 1)[:, None]).astype(np.int64)
    return rays


@kernel
def _links(
    passage: Floats, labels: Ints, n_basins: int, rays: Ints, stride: int
) -> tuple[Ints, Ints, Floats, Floats]:
    """Link pixels along rays by the least `passage` between them, merging links that repeat."""
    height, width = labels.shape
    room = rays.shape[0] * rays.shape[1] * labels.size
    first, second, affinity = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room)
    degree = np.zeros(n_basins)
    latest = np.full(n_basins, -1)  # the last link into each basin
    count = 0
    for row in range(height):
        for column in range(row % stride, width, stride):
            own = labels[row, column]
            total = 0.0
            for ray in range(rays.shape[0]):
                least = passage[row, column]
                for step in range(rays.shape[1]):
                    y, x = row + rays[ray, step, 0], column + rays[ray, step, 1]
                    if not (0 <= y < height and 0 <= x < width):
                        break
                    least, other = min(least, passage[y, x]), labels[y, x]
                    total += least
                    if other == own:
                        total += least
                        continue
                    degree[other] += least
                    if latest[other] < 0 or first[latest[other]] != own:
                        first[count], second[count], affinity[count] = own, other, 0.0
                        latest[other] = count
                        count += 1
                    affinity[latest[other]] += least
            degree[own] += total
    return first[:count], second[:count], affinity[:count], degree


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
            total, (cos, sin) = spb[orientation, row], normals[orientation]
            for i in range(len(total)):
                total[i] += abs(cos * down[i] + sin * across[i])
