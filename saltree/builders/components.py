"""Turning clusters of pixels into connected regions."""

import numpy as np

from saltree._internal.jit import kernel
from saltree._internal.types import Floats, Ints
from saltree.graph.arrays.trees import join, number_sets

_SMALL_NEIGHBOR_PENALTY = 1e9


@kernel
def connect(labels: Ints, colors: Floats, min_size: int) -> Ints:
    """Number the 4-connected pieces of the clusters, in place.

    A piece below `min_size` pixels joins the neighbor whose cluster has the closest color.
    The work is done on runs of equal labels, of which there are far fewer than pixels.
    """
    height, width = labels.shape
    flat = labels.reshape(-1)
    start, first_run = np.empty(len(flat) + 1, np.int64), np.empty(height + 1, np.int64)
    n_runs = 0
    for y in range(height):
        first_run[y], start[n_runs] = n_runs, y * width
        n_runs += 1
        for pixel in range(y * width + 1, (y + 1) * width):
            start[n_runs] = pixel
            n_runs += flat[pixel] != flat[pixel - 1]
    first_run[height], start[n_runs] = n_runs, len(flat)

    link = np.arange(n_runs)
    contacts = np.empty((3 * n_runs, 2), np.int32)
    n_contacts = 0
    for y in range(height):
        for run in range(first_run[y] + 1, first_run[y + 1]):
            contacts[n_contacts, 0], contacts[n_contacts, 1] = run - 1, run
            n_contacts += 1
        upper, lower = first_run[max(y - 1, 0)], first_run[y]
        while upper < first_run[y]:
            if flat[start[upper]] == flat[start[lower]]:
                join(link, upper, lower)
            else:
                contacts[n_contacts, 0], contacts[n_contacts, 1] = upper, lower
                n_contacts += 1
            lead = start[upper + 1] + width - start[lower + 1]
            upper += lead <= 0
            lower += lead >= 0

    size = np.zeros(n_runs, np.int64)
    for run in range(n_runs):
        link[run] = link[link[run]]  # links point backwards, so this reaches the root
        size[link[run]] += start[run + 1] - start[run]
    host, least = np.full(n_runs, -1), np.full(n_runs, np.inf)
    for contact in range(n_contacts):
        for side in range(2):
            piece, other = link[contacts[contact, side]], link[contacts[contact, 1 - side]]
            if size[piece] < min_size:
                gap = _SMALL_NEIGHBOR_PENALTY if size[other] < min_size else 0.0
                for k in range(colors.shape[1]):
                    gap += (colors[flat[start[piece]], k] - colors[flat[start[other]], k]) ** 2
                if gap < least[piece]:
                    host[piece], least[piece] = other, gap
    for piece in range(n_runs):
        if host[piece] >= 0:
            join(link, piece, host[piece])

    number_sets(link)
    for run in range(n_runs):
        for pixel in range(start[run], start[run + 1]):
            flat[pixel] = link[run]
    return labels
