"""Scores of a segmentation against those of several people, by the rules of BSDS500."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from saltree._internal.arrays import numbered
from saltree._internal.types import Array, Floats, Ints
from saltree.errors import ImageError


class SegmentationScores(NamedTuple):
    """How well a segmentation agrees with its references. Each is a mean over the references.

    Parameters
    ----------
    covering : float
        Each reference region's best intersection over union, weighted by its area. At best 1.
    pri : float
        The probabilistic Rand index: the share of pixel pairs that both segmentations join, or
        both part. At best 1.
    voi : float
        The variation of information, H(S | R) + H(R | S), in bits. At best 0.

    Examples
    --------
    >>> score_segmentation([[0, 1]], [[5, 7]])
    SegmentationScores(covering=1.0, pri=1.0, voi=0.0)
    """

    covering: float
    pri: float
    voi: float


def score_segmentation(
    labels: ArrayLike, references: ArrayLike | Iterable[ArrayLike]
) -> SegmentationScores:
    """Score a label image by segmentation covering, the Rand index and variation of information.

    Parameters
    ----------
    labels : array of int, H x W
        Each value is one region, connected or not.
    references : array of int, H x W, or a sequence of them
        The true segmentation, or one for each annotator.

    Returns
    -------
    SegmentationScores
        The three scores, each a mean over the references.

    Raises
    ------
    ImageError
        If an array does not hold H x W integers, or the shapes differ.

    References
    ----------
    Arbelaez et al. (2011), Contour detection and hierarchical image segmentation.

    Examples
    --------
    >>> from saltree.metrics import score_segmentation
    >>> covering, pri, voi = score_segmentation([[0, 0, 0, 0]], [[5, 5, 7, 7]])
    >>> covering, round(pri, 3), voi
    (0.5, 0.333, 1.0)
    """
    regions = region_numbers(labels, "the labels")
    truths = read_references(references, regions.shape)
    scores = [score_overlaps(*shared_pixels(regions, truth)) for truth in truths]
    return SegmentationScores(*np.mean(scores, axis=0).tolist())


def read_references(
    references: ArrayLike | Iterable[ArrayLike], shape: tuple[int, ...]
) -> Iterator[Ints]:
    for reference in _as_list(references):
        truth = region_numbers(reference, "a reference")
        if truth.shape != shape:
            raise ImageError(f"the labels have shape {shape}; a reference, {truth.shape}")
        yield truth


def shared_pixels(
    regions: Ints, truth: Ints, sizes: Floats | None = None
) -> tuple[Ints, Ints, Floats]:
    """Return the pairs of labels that occur, and their pixels. An entry is `sizes` pixels, or 1."""
    n_true = int(truth.max()) + 1
    # Pixels come in runs of one pair of labels, which leaves little to sort.
    pairs = (regions * n_true + truth).ravel()
    starts = np.append(0, np.flatnonzero(pairs[1:] != pairs[:-1]) + 1)
    runs = np.diff(starts, append=len(pairs)) if sizes is None else np.add.reduceat(sizes, starts)
    cells, cell = np.unique(pairs[starts], return_inverse=True)
    return cells // n_true, cells % n_true, np.bincount(cell, runs).astype(np.float64)


def score_overlaps(region: Ints, true: Ints, shared: Floats) -> SegmentationScores:
    n_pixels = shared.sum()
    areas, true_areas = np.bincount(region, shared), np.bincount(true, shared)
    area, true_area = areas[region], true_areas[true]

    best = np.zeros(len(true_areas))
    np.maximum.at(best, true, shared / (area + true_area - shared))
    disputed = (shared * (area + true_area - 2 * shared)).sum()  # ordered pairs of pixels
    return SegmentationScores(
        covering=(best * true_areas).sum() / n_pixels,
        pri=1 - disputed / max(n_pixels * (n_pixels - 1), 1),
        voi=(shared * np.log2(area * true_area / shared**2)).sum() / n_pixels,
    )


def _as_list(references: ArrayLike | Iterable[ArrayLike]) -> list[Array]:
    if not isinstance(references, Iterable):
        return [np.asarray(references)]
    items = [np.asarray(item) for item in references]
    if not items:
        raise ImageError("there is no reference segmentation")
    are_rows = all(item.ndim == 1 and item.shape == items[0].shape for item in items)
    return [np.stack(items)] if are_rows else items


def region_numbers(labels: ArrayLike, name: str) -> Ints:
    """Return labels that are from 0 up and below the pixel count, possibly with gaps."""
    values = np.asarray(labels)
    if values.ndim != 2 or values.size == 0:
        raise ImageError(f"{name} must be H x W and not empty; got shape {values.shape}")
    if values.dtype.kind not in "biu":
        raise ImageError(f"{name} must be an array of integers; got {values.dtype}")
    if values.min() < 0 or values.max() >= values.size:
        values = numbered(values)[0]
    return values.astype(np.int64, copy=False)
