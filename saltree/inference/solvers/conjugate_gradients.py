"""Conjugate gradients, which turn any approximate solver of J s = b into a converging one."""

from collections.abc import Callable

import numpy as np

from saltree._internal.jit import in_place_kernel, summing_kernel
from saltree._internal.types import Floats, Ints
from saltree.inference.energy import Energy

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

    A small residual can hide a large error beyond a weak edge, so the error that `estimate`
    finds must be small too.
    """
    values, scale = np.zeros(len(b)), np.abs(b).max(initial=0)
    if not scale:
        return values, [0.0], True
    left, direction, force = b / scale, np.zeros(len(b)), np.zeros(len(b))
    terms, residuals, curvature = _terms(free), [], 0.0
    for _ in range(max_iter):
        guess = approximate(left)
        worst, curvature = _advance(*terms, guess, values, left, direction, force, curvature)
        residuals.append(worst)
        if worst <= tol and (
            np.abs(estimate(left)).max() <= _ERROR_PER_TOL * tol * np.abs(values).max()
        ):
            return values * scale, residuals, True
    return values * scale, residuals, False


def residual(free: Energy, b: Floats, values: Floats) -> float:
    """Return max |b - J s| over max |b|."""
    force = np.empty(len(b))
    _multiply(*_terms(free), values, force)
    return float(np.abs(b - force).max(initial=0) / (np.abs(b).max(initial=0) or 1))


def _terms(free: Energy) -> tuple[Floats, Ints, Ints, Floats]:
    return free.confidence, free.first, free.second, free.coupling


@in_place_kernel
def _multiply(
    confidence: Floats, first: Ints, second: Ints, coupling: Floats, values: Floats, force: Floats
) -> None:
    """Write J times the values. It never forms J, whose diagonal would lose tiny confidences."""
    for node in range(len(values)):
        force[node] = confidence[node] * values[node]
    if not len(first):
        return
    # A graph lists its edges node by node. Summing each node's in a local saves up to two fifths.
    i = np.uint64(first[0])
    own, total = values[i], 0.0
    for edge in range(len(first)):
        if np.uint64(first[edge]) != i:
            force[i] += total
            i = np.uint64(first[edge])
            own, total = values[i], 0.0
        j = np.uint64(second[edge])
        pull = coupling[edge] * (own - values[j])
        total += pull
        force[j] -= pull
    force[i] += total


@summing_kernel
def _dot(one: Floats, other: Floats) -> float:
    total = 0.0
    for node in range(len(one)):
        total += one[node] * other[node]
    return total


@in_place_kernel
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
    curvature: float,
) -> tuple[float, float]:
    """Take one step, and return the largest residual and the new curvature.

    `force` is J times the last `direction`, and `curvature` is the product of those two.
    """
    # In this flexible form, a step lowers the energy even if the preconditioner is not symmetric.
    kept = _dot(guess, force) / curvature if curvature else 0.0
    for node in range(len(values)):
        direction[node] = guess[node] - kept * direction[node]
    _multiply(confidence, first, second, coupling, direction, force)
    curvature = _dot(direction, force)
    length = _dot(direction, left) / curvature if curvature else 0.0
    for node in range(len(values)):
        values[node] += length * direction[node]
        left[node] -= length * force[node]
    # Without its sign bit, a float orders as its bits do, with NaN highest. Unlike a maximum of
    # floats, that of integers compiles to SIMD.
    bits, worst = left.view(np.int64), 0
    for node in range(len(values)):
        worst = max(worst, bits[node] & 0x7FFF_FFFF_FFFF_FFFF)
    return np.int64(worst).view(np.float64), curvature
