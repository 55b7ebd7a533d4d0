"""Fitting the networks of a learned fusion to true masks, through the solve."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from saltree._internal.files import PathLike
from saltree._internal.numerics import one_thread
from saltree._internal.options import check_count
from saltree._internal.types import Floats, Ints
from saltree.datasets import Dataset, Example
from saltree.datasets.find import Files
from saltree.errors import DatasetError, OptionError
from saltree.graph import Regions
from saltree.graph.operations.truth import TRUTH_ATTRIBUTES
from saltree.graph.schema import EDGE_KINDS, SALIENCY
from saltree.inference import gradients, solve
from saltree.models import LearnedPropagation, Model, OwnScore, get_model
from saltree.models.fusion.learned import (
    LEARNED_CONFIDENCE,
    LOG_LIMIT,
    Terms,
    checked_names,
    hidden,
    read_terms,
)
from saltree.parallel import Scheduler, Workers
from saltree.training.data import hold_out, only_data, shares, validated
from saltree.training.graphs import TrainingGraphs

_NO_INPUTS = (*TRUTH_ATTRIBUTES, SALIENCY, LEARNED_CONFIDENCE)
_UNITS, _BATCH, _RATE = 16, 16, 0.008
_SQUARED_SHARE = 0.8  # the rest is absolute error, which makes the map crisp


class Target(NamedTuple):
    """A graph's terms, and for its leaves: their rows, object shares and shares of the picture."""

    terms: Terms
    leaves: Ints
    share: Floats
    weight: Floats


def train_fusion(
    model: Model | str | PathLike,
    images: Dataset | Files,
    masks: Files | None = None,
    *,
    kinds: Sequence[str] = EDGE_KINDS,
    attributes: Sequence[str] = (),
    edge_attributes: Sequence[str] = (),
    steps: int = 2000,
    seed: int = 0,
    validation: float | None = None,
    jobs: int | None = None,
    scheduler: Scheduler = None,
    progress: bool = True,
    **options: Any,
) -> Model:
    """Fit the couplings and confidences with which inference joins a model's scores.

    The model keeps its builder and its cue. The loss is a mix of the map's squared and absolute
    error, and its gradient goes through the solve. It needs no PyTorch.

    Parameters
    ----------
    model : Model, or its name or file
        One on a merge tree or a stack. Use images that it was not trained on.
    images, masks : Dataset, path, or list of paths
        As in `saltree.train`. Saved graphs must come from the model's builder.
    kinds : list of str
        The kinds of edge that count. A builder of your own can add more.
    attributes, edge_attributes : list of str
        Further inputs: attributes that the builder writes, or factors of the model's cue, such as
        ``"soh.center_prior"``. An edge that lacks one has 0.
    steps : int
        How many batches of 16 graphs to learn from.
    seed : int
        For the first weights and the batches.
    validation, jobs, scheduler, progress : optional
        As in `saltree.train`.
    **options
        Those of `saltree.Dataset`.

    Returns
    -------
    Model
        A copy of `model` whose fusion is a `saltree.models.LearnedPropagation`.

    Raises
    ------
    DatasetError
        If a mask is missing or unusable, no mask has an object, or no edge has one of the kinds.
    OptionError
        If one of the attributes comes from the mask or from the fusion itself.

    Examples
    --------
    >>> import tempfile, saltree
    >>> photo = saltree.demo_photo()[::4, ::4]
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.write_png(f"{folder}/images/a.png", photo)
    ...     saltree.write_png(f"{folder}/masks/a.png", photo[..., 2] > 128)
    ...     model = saltree.train_fusion("soh", f"{folder}/images", f"{folder}/masks", steps=5)
    >>> type(model.fusion).__name__
    'LearnedPropagation'
    """
    base = get_model(model)
    if base.cue is None:
        raise OptionError(f"a fusion needs a model with a cue; got {model!r:.60}")
    check_count("steps", steps)
    check_count("seed", seed, least=0)
    given = {"kinds": kinds, "attributes": attributes, "edge_attributes": edge_attributes}
    reads = {option: checked_names(option, names) for option, names in given.items()}
    if leaks := set(reads["attributes"]).intersection(_NO_INPUTS):
        raise OptionError(f"{min(leaks)} comes from the mask or the fusion, so it is no input")
    data = only_data(images, masks, options)
    fitting, held_out = hold_out(data, validation, 0.1)
    workers = Workers(jobs, scheduler, progress)
    replace(base, fusion=OwnScore())  # a model that needs its own fusion says so now
    targets = read_targets(base, fitting, reads, workers)
    if not any(each.share.any() for each in targets):
        raise DatasetError("training needs objects, but the masks have none")
    for place, kind in enumerate(reads["kinds"], 1):
        if not any(len(each.terms.inputs[place]) for each in targets):
            raise DatasetError(f"no graph has an edge of the kind {kind!r} between two regions")
    with one_thread("numpy"):
        networks = fit_networks(targets, base.fusion.stretch, steps, seed)
    fusion = LearnedPropagation(stretch=base.fusion.stretch, networks=networks, **reads)
    return validated(replace(base, fusion=fusion), len(fitting), seed, held_out, workers)


def read_targets(
    model: Model, examples: Sequence[Example], reads: dict[str, tuple[str, ...]], workers: Workers
) -> list[Target]:
    graphs = replace(TrainingGraphs.under(model, examples), base=None)  # scoring prepares them
    return list(workers.map_all(partial(_target, model, graphs, reads), examples))


def _target(
    model: Model, graphs: TrainingGraphs, reads: dict[str, tuple[str, ...]], example: Example
) -> Target:
    regions = Regions(model(graphs.regions(example.read_image())))
    share, counted = shares(regions, example.read_mask() if example.mask else None)
    terms = read_terms(regions, regions[model.attribute], **reads)[0]
    terms = terms._replace(inputs=[each.astype(np.float32) for each in terms.inputs])
    leaves, area = np.flatnonzero(regions.is_leaf), regions["area"]
    return Target(terms, leaves, share[leaves], (area * counted / area[-1])[leaves])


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
