"""Training a model as a shipped one was."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from saltree._internal.options import check_choice
from saltree._internal.parts import with_options
from saltree.backbones.network import Backbone
from saltree.builders import BPT, Builder
from saltree.builders.base import BuilderLike, as_builder
from saltree.cues import BackboneFeatures, Columns, Context, Cue, Dino
from saltree.cues.base import CueLike
from saltree.errors import DatasetError, OptionError
from saltree.image.masks import MaskValues
from saltree.io.layer_folders import LayerFolders
from saltree.io.pairing import Files
from saltree.models import Learned, Model
from saltree.models.learned.classifiers import Stored, as_stored
from saltree.parallel import Scheduler, Workers
from saltree.training.examples import Example, find_examples, hold_out, split
from saltree.training.fitting import fit, learned_cue
from saltree.training.graphs import TrainingGraphs
from saltree.training.stages import RECIPES, Stage
from saltree.training.table import NodeTable, Sampling, tabulate
from saltree.training.validation import validated


def fit_trees(table: NodeTable, n_trees: int, n_leaves: int, seed: int) -> Stored:
    from sklearn.ensemble import HistGradientBoostingClassifier

    booster = HistGradientBoostingClassifier(
        max_iter=n_trees,
        learning_rate=0.06,
        max_depth=8,
        max_leaf_nodes=n_leaves,
        min_samples_leaf=300,
        max_features=0.3,
        max_bins=127,
        early_stopping=False,
        random_state=seed,
    )
    return as_stored(fit(booster, table, purity=0.5))


def fit_network(table: NodeTable, seed: int) -> Stored:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    network = MLPClassifier(
        (128,),
        alpha=0.05,
        batch_size=min(512, len(table.share)),
        warm_start=True,
        random_state=seed,
    )
    pipeline = make_pipeline(StandardScaler(), network)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for rate, epochs in ((1e-3, 4), (2e-4, 2), (3e-5, 1)):
            network.set_params(learning_rate_init=rate, max_iter=epochs)
            fit(pipeline, table, purity=0.5)
    return as_stored(pipeline)


def train_recipe(
    recipe: str,
    images: Files,
    masks: Files | None = None,
    cues: Sequence[CueLike] = (),
    *,
    hierarchy: BuilderLike | None = None,
    backbone: Backbone | None = None,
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
    **hierarchy_options: Any,
) -> Model:
    """Train a model of two stages from nothing, as the shipped one of that name was.

    Parameters
    ----------
    recipe : {"boosted", "compact", "dino"}
        The shipped model. The first stage of "compact" is its network, which stays as it is.
    images, masks : path, or list of paths
        As in `saltree.train`.
    cues : list of cues
        Your own, which both stages get beside their usual ones.
    hierarchy : {"bpt", "ucm", "object_tree"}, Builder or callable, optional
        By default it is that of the saved graphs, or that of the shipped model.
    backbone : callable, optional
        For "dino", a network of your own in place of DINOv2: see `saltree.cues.BackboneFeatures`.
        The model then does without the decoder, and its default tree is a BPT.
    seed : int
        For the draw of the nodes from each image, and for the classifiers.
    validation : float, optional
        The share of the images to hold out: by default 0.05, and none if there are no masks.
    max_images, object_values, ignore_values, layers, transparency : optional
        As in `saltree.train`.
    jobs, scheduler, progress : optional
        As in `saltree.train`.
    **hierarchy_options
        Those of the builder. ``auto_exposure`` is on unless you turn it off here.

    Returns
    -------
    Model
        With the fusion of the shipped model.

    Raises
    ------
    DatasetError
        If a mask is missing or unusable, the regions are all of one class, or there are too few
        images for two stages.
    OptionError
        If the recipe is unknown, or takes no `backbone`.

    Examples
    --------
    >>> import tempfile, saltree
    >>> photo = saltree.demo_photo()[::4, ::4]
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     for name in "abc":
    ...         saltree.write_png(f"{folder}/images/{name}.png", photo)
    ...         saltree.write_png(f"{folder}/masks/{name}.png", photo[..., 2] > 128)
    ...     model = train_recipe("boosted", f"{folder}/images", f"{folder}/masks")
    >>> model.training["images"]
    2
    """
    check_choice("recipe", recipe, RECIPES)
    plan, workers = RECIPES[recipe], Workers(jobs, scheduler, progress)
    sampling = Sampling(
        all_nodes=True,
        per_image=plan.nodes_per_image,
        empty_every=4,
        gray_every=plan.gray_every,
        staged_every=plan.staged_every,
        seed=seed,
    )
    if backbone is not None and recipe != "dino":
        raise OptionError(f"the recipe {recipe} takes no backbone; add BackboneFeatures to cues=")
    examples = find_examples(
        images, masks, max_images, object_values, ignore_values, layers, transparency
    )
    if backbone is not None:  # the shipped decoder reads DINOv2 only
        plan = replace(plan, builder=with_options(BPT(), _size(plan.builder)), first_score=None)
    is_other = isinstance(hierarchy, str) and hierarchy != plan.builder.name
    usual = as_builder(hierarchy) if hierarchy and is_other else plan.builder
    usual = with_options(usual, _size(plan.builder))
    graphs = TrainingGraphs.choose(examples, hierarchy, hierarchy_options, usual)
    fitting, held_out = hold_out(examples, validation, 0.05)
    own_network = Dino() if backbone is None else BackboneFeatures(backbone)

    def fitted(stage: Stage, part: list[Example], *before: Cue, sharpness: float = 1.0) -> Learned:
        usual_cues = (own_network if isinstance(cue, Dino) else cue for cue in stage.cues)
        features = Columns((*before, *usual_cues, *cues))
        table = tabulate(part, graphs, features, sampling, workers)
        classifier = (
            fit_trees(table, stage.n_trees, stage.tree_leaves, seed)
            if stage.n_trees
            else fit_network(table, seed)
        )
        return learned_cue(features, classifier, table, graphs.working_size, sharpness)

    first, for_second = plan.first, fitting
    if isinstance(first, Stage):
        for_second, for_first = split(fitting, plan.first_share)
        if not for_first:
            raise DatasetError("two stages need at least two images to fit")
        first = fitted(first, for_first)
    score = first if plan.first_score is None else plan.first_score(first)
    context = Context(score, plan.quick_context)
    cue = fitted(plan.second, for_second, context, sharpness=plan.sharpness)
    model = graphs.model(cue, fusion=plan.fusion, name=f"{recipe} (retrained)")
    return validated(model, len(fitting), seed, held_out, workers)


def _size(builder: Builder) -> dict[str, Any]:
    return {name: getattr(builder, name) for name in ("n_regions", "working_size")}
