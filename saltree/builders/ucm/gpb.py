"""gPb: a weighted sum of the local cues and the spectral one."""

from __future__ import annotations

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from saltree._internal.threads import one_thread
from saltree._internal.types import Floats
from saltree.builders.ucm.local_cues import Gradients, local_gradients, weighted_sum
from saltree.builders.ucm.spectral import spectral_gradients
from saltree.graph.raster import MAX_COSTLY_PIXELS, WorkingPicture
from saltree.image import DEFAULT_WORKING_SIZE, ImageLike


class Weights(NamedTuple):
    """What ``benchmarks/fit_contours.py`` fits. The arrays are scales x cues."""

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


def combine(gradients: Gradients, weights: Weights) -> Floats:
    """Globalize the local cues, and add the result to them."""
    total = weighted_sum(gradients, weights.gpb)
    total += np.float32(weights.spb) * spectral_gradients(weighted_sum(gradients, weights.mpb))
    np.maximum(total, 0, out=total)
    total /= 1 + total  # into 0-1, so slowly that the strongest contours keep their order
    return total


@cache
def _fitted_weights() -> Weights:
    stored = json.loads(files(__package__).joinpath("weights.json").read_text("utf-8"))
    return Weights(**{name: np.array(values) for name, values in stored.items()})
