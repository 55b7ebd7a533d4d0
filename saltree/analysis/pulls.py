"""How far the pull of marked leaves spreads through a hierarchy."""

from dataclasses import replace

import numpy as np

from saltree._internal.types import Floats
from saltree.graph import Regions
from saltree.inference.energy import read_energy
from saltree.inference.infer import solve


def pulls(regions: Regions, sides: Floats, reach: float, tol: float = 1e-10) -> Floats:
    """Return two columns in 0-1: each row's pull toward the foreground, and the background.

    `sides` is 1 or 0 for a marked row, and else NaN. `reach` is the strength of both kinds of edge.
    """
    energy = read_energy(regions, np.zeros(len(regions)), inclusion=reach, adjacency=reach)
    held = np.column_stack([sides, 1 - sides])
    return solve(replace(energy, evidence=np.zeros(held.shape), clamped=held), tol=tol).mean
