"""The last inference, in which the marks are clamps, and its painting."""

import numpy as np

from saltree._internal.logistic import logistic
from saltree._internal.types import Floats
from saltree.analysis.selection.marks import Marks
from saltree.analysis.selection.patches import Patches
from saltree.graph.arrays.labels import look_up
from saltree.inference.infer import solve
from saltree.inference.strokes import majority

_STRENGTH = 0.3


def settle(pieces: Patches, logits: Floats, marks: Marks) -> Floats:
    """Return the working-size map of the values that minimize the pieces' energy."""
    sides = majority(pieces.labels[marks.cells], marks.inside, len(pieces))
    energy = pieces.energy(logistic(logits).astype(np.float64), _STRENGTH, sides)
    values = solve(energy, tol=1e-6).mean.clip(0, 1)
    return look_up(np.append(values, 0).astype(np.float32), pieces.labels)
