"""Fitting the networks of a learned energy to true masks, through the solve."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from saltree._internal.types import Floats, Ints
from saltree.inference import gradients, solve
from saltree.models.fusion.learned import LOG_LIMIT, Terms, hidden

_UNITS, _BATCH, _RATE = 16, 16, 0.008
_SQUARED_SHARE = 0.8  # the rest is absolute error, which makes the map crisp


class Target(NamedTuple):
    """A graph's terms, and for its leaves: their rows, object shares and shares of the picture."""

    terms: Terms
    leaves: Ints
    share: Floats
    weight: Floats


def fit_networks(targets: Sequence[Target], stretch: bool, steps: int, seed: int) -> list[Floats]:
    """Minimize the mean loss by Adam, with a rate that falls to 0."""
    generator = np.random.default_rng(seed)
    scalings = [_scaling(each) for each in zip(*(t.terms.inputs for t in targets), strict=True)]
    networks: list[Floats] = []
    for mean, _ in scalings:
        network: Floats = generator.normal(0, len(mean) ** -0.5, (_UNITS, len(mean) + 2))
        network[:, -1] = 0  # all terms start at 1
        networks.append(network)
    moments = [np.zeros((2, *network.shape)) for network in networks]
    for step in range(1, steps + 1):
        batch = _joined([targets[k] for k in generator.integers(len(targets), size=_BATCH)])
        for inputs, (mean, spread) in zip(batch[0].inputs, scalings, strict=True):
            inputs[:] = (inputs - mean) / spread
        rate = _RATE * (1 - (step - 1) / steps) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        slopes = loss_and_slopes(networks, *batch, stretch)[1]
        for network, slope, (first, second) in zip(networks, slopes, moments, strict=True):
            first += 0.1 * (slope - first)
            second += 0.01 * (slope**2 - second)
            network -= rate * first / (np.sqrt(second) + 1e-10)
    for network, (mean, spread) in zip(networks, scalings, strict=True):
        network[:, :-2] /= spread
        network[:, -2] -= network[:, :-2] @ mean
    return networks


def _scaling(inputs: Sequence[Floats]) -> tuple[Floats, Floats]:
    """Return the mean and spread of each column. A constant one gets no weight."""
    count = max(sum(map(len, inputs)), 1)
    mean = np.sum([each.sum(axis=0, dtype=float) for each in inputs], axis=0) / count
    spread = np.sqrt(np.sum([((each - mean) ** 2).sum(axis=0) for each in inputs], axis=0) / count)
    return mean, np.where(spread > 1e-9 * np.abs(mean), spread, np.inf)


def _joined(targets: Sequence[Target]) -> tuple[Terms, list[Target]]:
    """Put graphs side by side, so that one solve serves all. The leaves get their new rows."""
    starts = np.cumsum([0, *(len(each.terms.evidence) for each in targets[:-1])])
    inputs = [np.vstack(each) for each in zip(*(t.terms.inputs for t in targets), strict=True)]
    ends = []
    for (terms, *_), start in zip(targets, starts, strict=True):
        stops = np.cumsum([len(each) for each in terms.inputs[1:]], dtype=int)
        ends.append(np.split(np.array([terms.first, terms.second]) + start, stops, axis=1))
    first, second = np.hstack([np.hstack(kind) for kind in zip(*ends, strict=True)])
    evidence = np.concatenate([each.terms.evidence for each in targets])
    moved = [t._replace(leaves=t.leaves + start) for t, start in zip(targets, starts, strict=True)]
    return Terms(evidence, first, second, inputs), moved


def loss_and_slopes(
    networks: Sequence[Floats], terms: Terms, targets: Sequence[Target], stretch: bool
) -> tuple[float, list[Floats]]:
    """Return the summed loss of the graphs in `terms`, and its gradient for each network."""
    pairs = list(zip(networks, terms.inputs, strict=True))
    units = [hidden(network.astype(inputs.dtype), inputs) for network, inputs in pairs]
    logs = np.concatenate([each @ n[:, -1] for each, n in zip(units, networks, strict=True)])
    solution = solve(energy := terms.energy_of(logs))
    total, of_mean = 0.0, np.zeros(len(terms.evidence))
    for target in targets:
        loss, of_mean[target.leaves] = _loss(solution.mean[target.leaves], target, stretch)
        total += loss

    _, of_confidence, of_coupling = gradients(solution, of_mean)
    of_logs = np.append(of_confidence * energy.confidence, of_coupling * energy.coupling)
    of_logs[np.abs(logs) > LOG_LIMIT] = 0
    slopes, parts = [], np.split(of_logs, np.cumsum(list(map(len, units)))[:-1])
    for (network, inputs), unit, part in zip(pairs, units, parts, strict=True):
        of_sums = (1 - unit**2) * np.outer(part, network[:, -1]).astype(unit.dtype)
        slopes.append(np.column_stack([of_sums.T @ inputs, of_sums.sum(axis=0), part @ unit]))
    return total, slopes


def _loss(values: Floats, target: Target, stretch: bool) -> tuple[float, Floats]:
    """Return a mix of the map's squared and absolute error over the pixels, with its gradient."""
    low, high = values.argmin(), values.argmax()
    span = values[high] - values[low]
    if stretch and span <= 1e-9 * np.abs(values).max():
        return 0.0, np.zeros(len(values))
    shown = (values - values[low]) / span if stretch else values
    share, weight = target.share, target.weight
    squared, absolute = (shown - share) ** 2, share + shown * (1 - 2 * share)
    loss = weight @ (_SQUARED_SHARE * squared + (1 - _SQUARED_SHARE) * absolute)
    slope = weight * (_SQUARED_SHARE * 2 * (shown - share) + (1 - _SQUARED_SHARE) * (1 - 2 * share))
    if stretch:
        of_low, of_high = slope @ (shown - 1), -slope @ shown
        slope[low] += of_low
        slope[high] += of_high
        slope /= span
    return float(loss), slope
