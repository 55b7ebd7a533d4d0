"""Conjugate gradients, which turn any approximate solver of J s = b into a converging one."""

from collections.abc import Callable

import numpy as np

from saltree._internal.jit import kernel
from saltree._internal.types import Floats, Ints
from saltree.inference.quadratic import Energy

#: Maps a vector b to an approximation of the s that solves J s = b.
Approximation = Callable[[Floats], Floats]

_ERROR_PER_TOL = 100


def conjugate_gradients(
    free: Energy,
    b: Floats,
    approximate: Approximation,
    estimate: Approximation,
    tol: float,
    max_iter: int,
) -> tuple[Floats, list[float], bool]:
    """Return s, the residual after each iteration, and whether it converged.

    A small residual can hide a large error beyond a weak edge, so `estimate` must find none.
    """
    values, scale = np.zeros(len(b)), np.abs(b).max(initial=0)
    if not scale:
        return values, [0.0], True
    left, direction, force = b / scale, np.zeros(len(b)), np.zeros(len(b))
    system, residuals = (free.confidence, free.first, free.second, free.coupling), []
    for _ in range(max_iter):
        residuals.append(_advance(*system, approximate(left), values, left, direction, force))
        if residuals[-1] <= tol and (
            np.abs(estimate(left)).max() <= _ERROR_PER_TOL * tol * np.abs(values).max()
        ):
            return values * scale, residuals, True
    return values * scale, residuals, False


def residual(free: Energy, b: Floats, values: Floats) -> float:
    """Return max |b - J s| over max |b|."""
    force = np.empty(len(b))
    _multiply(free.confidence, free.first, free.second, free.coupling, values, force)
    return float(np.abs(b - force).max(initial=0) / (np.abs(b).max(initial=0) or 1))


@kernel
def _multiply(
    confidence: Floats, first: Ints, second: Ints, coupling: Floats, values: Floats, force: Floats
) -> None:
    """Write J times the values. By differences, a tiny confidence is not lost beside couplings."""
    for node in range(len(values)):
        force[node] = confidence[node] * values[node]
    for edge in range(len(first)):
        i, j = np.uint64(first[edge]), np.uint64(second[edge])
        pull = coupling[edge] * (values[i] - values[j])
        force[i] += pull
        force[j] -= pull


@kernel
def _advance(
    confidence: Floats,
    first: Ints,
    second: Ints,
    coupling: Floats,
    guess: Floats,
    values: Floats,
    left: Floats,
    direction: Floats,
    force: Floats,
) -> float:
    """Take one step, and return the largest residual."""
    # This is the flexible form, in which each step lowers the energy whatever the guess is.
    overlap = curvature = 0.0
    for node in range(len(values)):
        overlap += guess[node] * force[node]
        curvature += direction[node] * force[node]
    kept = overlap / curvature if curvature else 0.0
    for node in range(len(values)):
        direction[node] = guess[node] - kept * direction[node]
    _multiply(confidence, first, second, coupling, direction, force)
    slope = curvature = 0.0
    for node in range(len(values)):
        slope += direction[node] * left[node]
        curvature += direction[node] * force[node]
    length = slope / curvature if curvature else 0.0
    worst = 0.0
    for node in range(len(values)):
        values[node] += length * direction[node]
        left[node] -= length * force[node]
        worst = np.maximum(worst, abs(left[node]))
    return worst
