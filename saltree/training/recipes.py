"""How the shipped models `boosted` and `dino` are trained.

Each has two stages. The second learns from the first one's scores in their context, on images that
the first has not seen: on its own training images the first is too sure of itself.
"""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from saltree._internal.files import PathLike
from saltree._internal.options import check_choice
from saltree.cues import Columns, Context, Cue, Dino, Shape
from saltree.cues.base import CueLike
from saltree.errors import DatasetError
from saltree.image.masks import MaskValues
from saltree.models import Learned, NodeModel
from saltree.models.boosted import LIBRARY
from saltree.models.classifiers import Stored, as_stored
from saltree.models.dino import DinoModel
from saltree.models.registry import Step
from saltree.parallel import Scheduler, Workers
from saltree.training.building import Building
from saltree.training.examples import find_examples, hold_out, split
from saltree.training.table import NodeTable, Sampling, tabulate
from saltree.training.train import fit, validated

SAMPLING = Sampling(all_nodes=True, per_image=100, empty_every=4)


def fit_trees(table: NodeTable, n_trees: int = 400) -> Stored:
    from sklearn.ensemble import HistGradientBoostingClassifier

    booster = HistGradientBoostingClassifier(
        max_iter=n_trees,
        learning_rate=0.06,
        max_depth=8,
        max_leaf_nodes=63,
        min_samples_leaf=300,
        max_features=0.3,
        max_bins=127,
        early_stopping=False,
        random_state=0,
    )
    return as_stored(fit(booster, table, purity=0.5))


def fit_few_trees(table: NodeTable) -> Stored:
    return fit_trees(table, 150)


def fit_network(table: NodeTable) -> Stored:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    network = MLPClassifier(
        (128,), alpha=0.05, batch_size=min(512, len(table.share)), warm_start=True, random_state=0
    )
    pipeline = make_pipeline(StandardScaler(), network)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for rate, epochs in ((1e-3, 4), (2e-4, 2), (3e-5, 1)):
            network.set_params(learning_rate_init=rate, max_iter=epochs)
            fit(pipeline, table, purity=0.5)
    return as_stored(pipeline)


@dataclass(frozen=True)
class Stage:
    cues: tuple[Cue, ...]
    fit: Callable[[NodeTable], Stored]


@dataclass(frozen=True)
class TwoStages:
    first: Stage
    second: Stage
    first_share: float
    tree_options: Mapping[str, Any]
    sharpness: float
    fusion_options: Mapping[str, Any]
    model: type[NodeModel] = NodeModel


RECIPES = {
    "boosted": TwoStages(
        Stage(LIBRARY, fit_trees),
        Stage(LIBRARY, fit_trees),
        first_share=0.5,
        tree_options={"n_regions": 200, "working_size": 250, "adjacency": "leaves"},
        sharpness=2.5,
        fusion_options={"fusion": "bp", "inclusion": 0.3, "stretch": False},
    ),
    "dino": TwoStages(
        Stage((Dino(), Shape()), fit_network),
        Stage((Shape(),), fit_few_trees),
        first_share=0.75,
        tree_options={"n_regions": 500, "adjacency": "leaves"},
        sharpness=2.0,
        fusion_options={"fusion": "bp", "inclusion": 0.3, "stretch": False},
        model=DinoModel,
    ),
}


def train_recipe(
    recipe: str,
    images: PathLike,
    masks: PathLike | None = None,
    cues: Sequence[CueLike] = (),
    *,
    hierarchy: str | Step | None = None,
    validation: float | None = None,
    max_images: int | None = None,
    object_values: MaskValues = None,
    ignore_values: MaskValues = None,
    jobs: int | None = None,
    scheduler: Scheduler = None,
    progress: bool = True,
    **hierarchy_options: Any,
) -> NodeModel:
    """Train a model as the shipped one was.

    The parameters are those of `saltree.train`, but the default hierarchy is "bpt", and the
    default share for validation is 0.05.

    Parameters
    ----------
    recipe : {"boosted", "dino"}
    cues : list of cues
        Your own, which both stages get beside their usual ones.
    """
    check_choice("recipe", recipe, RECIPES)
    plan, workers = RECIPES[recipe], Workers(jobs, scheduler, progress)
    examples = find_examples(images, masks, max_images, object_values, ignore_values)
    usual = dict.fromkeys(("bpt", "ucm"), plan.tree_options)
    building = Building.choose(examples, hierarchy, hierarchy_options, usual)
    fitting, held_out = hold_out(examples, validation, 0.05)
    for_second, for_first = split(fitting, plan.first_share)
    if not for_first:
        raise DatasetError("two stages need at least two images to fit")

    features = Columns((*plan.first.cues, *cues))
    first = Learned(
        features, plan.first.fit(tabulate(for_first, building, features, SAMPLING, workers))
    )
    features = Columns((Context(first), *plan.second.cues, *cues))
    classifier = plan.second.fit(tabulate(for_second, building, features, SAMPLING, workers))
    cue = Learned(features, classifier, plan.sharpness)
    model = plan.model(cue, building.hierarchy, building.options, plan.fusion_options)
    return validated(model, len(fitting), held_out, workers)
