"""The small network that scores patches. It has six sets of weights.

It is written with operations that numpy and PyTorch share, so that fitting runs this very code.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from saltree._internal.types import Floats

WEIGHTS = Path(__file__).with_name("weights.npz")
N_ROUNDS = 3
#: In each round, the state's first so many channels are averaged, and its last so many smoothed.
N_SHARED = 16

#: For the points inside, or outside: points x patches x features, and points x features.
Points = tuple[Floats, Floats]


class Guesses(NamedTuple):
    """The nodes of the tree that might be the object, which the network ranks by a softmax."""

    features: Floats  # the first column is the logarithm of the size
    to_leaves: Callable[[Any], Any]  # from values of these nodes to sums over each leaf's ancestors


class Inputs(NamedTuple):
    """All that the network reads."""

    patches: Floats  # patches x features
    inside: Points
    outside: Points
    average: Callable[[Any], Any]  # over each patch's neighbors
    solve: Callable[[Any], Any]  # smooths along the weighted edges
    start: Any = 0.0  # the logits to which the network adds
    guesses: Guesses | None = None
    likeness: Callable[[Any], Any] | None = None  # compares patches with what some logits select


@cache
def shipped_weights() -> dict[str, dict[str, Floats]]:
    """Return the weights of each network, by its name."""
    networks: dict[str, dict[str, Floats]] = defaultdict(dict)
    with np.load(WEIGHTS) as arrays:
        for key, array in arrays.items():
            network, name = key.split(".")
            networks[network][name] = array.astype(np.float32)
    return networks


def predict(network: str, inputs: Inputs) -> Floats:
    """Return the last logits of a shipped network, such as ``"first_leaves"``."""
    return np.asarray(logits(shipped_weights()[network], inputs)[-1])


def logits(w: Mapping[str, Any], inputs: Inputs, xp: Any = np) -> list[Any]:
    """Return each patch's logit of being in the object, before each round and after the last."""
    state = inputs.patches @ w["patches"] + w["bias"]
    for side, (pairs, points) in (("inside", inputs.inside), ("outside", inputs.outside)):
        if len(points):  # each channel rates all points for a patch, and keeps the best rating
            offsets = points @ w[f"{side}_points"] + w[f"{side}_bias"]
            nearness = xp.amax(pairs @ w[f"{side}_pairs"] + offsets[:, None], 0)
            state = state + nearness.clip(0) @ w[side]
    if inputs.guesses is not None:
        features, to_leaves = inputs.guesses
        scores = (features @ w["guesses"] + w["guesses_bias"]).clip(0) @ w["guesses_head"]
        odds = xp.exp(scores - xp.amax(scores, 0))
        posterior = odds / odds.sum(0)
        state = state + to_leaves(posterior) @ w["members"] + features[:, 0] @ posterior @ w["size"]
    found = [state.clip(0) @ w["head0"]]
    for k in range(1, N_ROUNDS + 1):
        shared = inputs.average(state[:, :N_SHARED]), inputs.solve(state[:, -N_SHARED:])
        parts = [state, *shared, *([inputs.likeness(found[-1])] if inputs.likeness else [])]
        hidden = (xp.concatenate(parts, 1) @ w[f"mix{k}"] + w[f"bias{k}"]).clip(0)
        state = state + hidden @ w[f"update{k}"]
        found.append(state @ w[f"head{k}"])
    return [inputs.start + each for each in found]
