"""Giving a model a fusion that is fitted to true masks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from saltree._internal.files import PathLike
from saltree._internal.numerics import one_thread
from saltree._internal.options import check_count
from saltree.errors import DatasetError, OptionError
from saltree.graph import Regions
from saltree.graph.operations.truth import TRUTH_ATTRIBUTES
from saltree.graph.schema import EDGE_KINDS, SALIENCY
from saltree.image.masks import MaskValues
from saltree.io.layer_folders import LayerFolders
from saltree.io.pairing import Files
from saltree.models import LearnedPropagation, Model, OwnScore, get_model
from saltree.models.fusion.learned import LEARNED_CONFIDENCE, checked_names, read_terms
from saltree.parallel import Scheduler, Workers
from saltree.training.energy_fitting import Target, fit_networks
from saltree.training.examples import Example, find_examples, hold_out, shares
from saltree.training.graphs import TrainingGraphs
from saltree.training.validation import validated

_NO_INPUTS = (*TRUTH_ATTRIBUTES, SALIENCY, LEARNED_CONFIDENCE)


def train_fusion(
    model: Model | str | PathLike,
    images: Files,
    masks: Files | None,
    *,
    kinds: Sequence[str] = EDGE_KINDS,
    attributes: Sequence[str] = (),
    edge_attributes: Sequence[str] = (),
    steps: int = 2000,
    seed: int = 0,
    validation: float | None = None,
    max_images: int | None = None,
    object_values: MaskValues = None,
    ignore_values: MaskValues = None,
    layers: LayerFolders | None = None,
    transparency: bool | None = None,
    jobs: int | None = None,
    scheduler: Scheduler = None,
    progress: bool = True,
) -> Model:
    """Fit the couplings and confidences with which inference joins a model's scores.

    The model keeps its builder and its cue. The loss is a mix of the map's squared and absolute
    error, and its gradient goes through the solve. It needs no PyTorch.

    Parameters
    ----------
    model : Model, or its name or file
        One on a merge tree or a stack. Use images that it was not trained on.
    images, masks : path, or list of paths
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
    validation, max_images, object_values, ignore_values : optional
        As in `saltree.train`.
    layers, transparency, jobs, scheduler, progress : optional
        As in `saltree.train`.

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
    examples = find_examples(
        images, masks, max_images, object_values, ignore_values, layers, transparency
    )
    fitting, held_out = hold_out(examples, validation, 0.1)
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
    fitted = replace(base, fusion=fusion, name=f"{base.name} + fitted fusion")
    return validated(fitted, len(fitting), seed, held_out, workers)


def read_targets(
    model: Model, examples: list[Example], reads: dict[str, tuple[str, ...]], workers: Workers
) -> list[Target]:
    graphs = replace(TrainingGraphs.under(model, examples), base=None)  # scoring prepares them
    return list(workers.map_all(partial(_target, model, graphs, reads), examples))


def _target(
    model: Model, graphs: TrainingGraphs, reads: dict[str, tuple[str, ...]], example: Example
) -> Target:
    regions = Regions(model(graphs.regions(example.read(example.image))))
    share, counted = shares(regions, example.read_mask())
    terms = read_terms(regions, regions[model.attribute], **reads)[0]
    terms = terms._replace(inputs=[each.astype(np.float32) for each in terms.inputs])
    leaves, area = np.flatnonzero(regions.is_leaf), regions["area"]
    return Target(terms, leaves, share[leaves], (area * counted / area[-1])[leaves])
