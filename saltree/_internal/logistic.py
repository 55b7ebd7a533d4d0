"""From log odds to probabilities."""

import numpy as np

from saltree._internal.types import Floats


def logistic(log_odds: Floats) -> Floats:
    """Return 1 / (1 + exp(-log_odds)), in a form that cannot overflow."""
    return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2))
