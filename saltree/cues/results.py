"""The check of what a cue has computed."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from saltree._internal.types import Floats
from saltree.errors import CueError
from saltree.graph import Regions
from saltree.graph.operations.values import plain_values
from saltree.graph.table import as_scores


def checked_scores(name: str, result: Any, regions: Regions) -> Floats:
    """Return a cue's result as a read-only number or vector for each row."""
    result = plain_values(result)
    if isinstance(result, Mapping):
        nodes = regions.nodes.tolist()
        for node in result:
            if node not in regions.graph:
                raise CueError(f"cue {name} has a score for node {node!r}, which the graph lacks")
        for node in nodes:
            if node not in result:
                raise CueError(
                    f"cue {name} has no score for node {node}, and it needs one; "
                    "saltree.lift gives inner nodes the values of their leaves"
                )
        result = [plain_values(result[node]) for node in nodes]
    try:
        scores = np.asarray(result)
    except ValueError:
        raise CueError(f"cue {name} gave vectors of different lengths") from None
    if scores.ndim not in (1, 2) or len(scores) != len(regions) or not scores.size:
        raise CueError(
            f"cue {name} gave shape {scores.shape}; expected a number or a vector "
            f"for each of {len(regions)} nodes"
        )
    if scores.dtype.kind not in "biuf":
        row, value = next(
            ((row, v) for row, v in enumerate(result) if not isinstance(v, Real)),
            (0, result[0]),
        )
        raise CueError(f"cue {name} gave {value!r:.60} for {regions.describe(row)}")
    if not np.isfinite(scores).all():
        row = int(np.argwhere(~np.isfinite(scores))[0, 0])
        raise CueError(f"cue {name} gave {scores[row]} for {regions.describe(row)}")
    scores = as_scores(scores).view()
    scores.flags.writeable = False
    return scores
