"""The exact Earth Mover's Distance between two color signatures."""

import numpy as np

from saltree.cues.histograms import Signature, bin_colors
from saltree.errors import CueError

_MASS_UNITS = 2**40


def earth_movers(first: Signature, second: Signature) -> float:
    """Return the least mean Lab distance over which one signature's mass moves onto the other."""
    import pyemd  # slow to import, and not needed by default
    from scipy.spatial.distance import cdist

    bins = np.union1d(first.bins, second.bins)
    masses = np.zeros((2, len(bins)))
    for mass, (own, weights) in zip(masses, (first, second), strict=True):
        # Masses on a binary grid sum exactly; the solver refuses totals that differ by rounding.
        marks = np.rint(np.cumsum(weights) / weights.sum() * _MASS_UNITS) / _MASS_UNITS
        mass[bins.searchsorted(own)] = np.diff(marks, prepend=0)
    colors = bin_colors(bins)
    try:
        return float(pyemd.emd(masses[0], masses[1], cdist(colors, colors)))
    except ValueError as error:
        raise CueError(
            f"the exact EMD failed on {len(bins):,} colors ({error}); lower signature_size"
        ) from error
