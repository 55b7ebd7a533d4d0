"""How the shipped models `boosted` and `dino` are trained.

Each has two stages. The second learns from the first one's scores in their context, on images that
the first has not seen: on its own training images the first is too sure of itself.
"""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from saltree._files import PathLike
from saltree._options import check_choice
from saltree.batch.evaluate import Progress, silent
from saltree.batch.table import NodeTable, Sampling, tabulate
from saltree.batch.train import fit, split, training_pairs, validated
from saltree.cues import Columns, Context, Cue, Dino, Shape
from saltree.cues.base import CueLike
from saltree.errors import DatasetError
from saltree.models import Learned, NodeModel
from saltree.models.boosted import LIBRARY
from saltree.models.classifiers import Stored, as_stored
from saltree.models.dino import DinoModel
from saltree.models.recipe import builder_with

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
    bpt_options: Mapping[str, Any]
    sharpness: float
    fusion_options: Mapping[str, Any]
    model: type[NodeModel] = NodeModel


RECIPES = {
    "boosted": TwoStages(
        Stage(LIBRARY, fit_trees),
        Stage(LIBRARY, fit_trees),
        first_share=0.5,
        bpt_options={"n_regions": 200, "working_size": 250, "adjacency": "leaves"},
        sharpness=2.5,
        fusion_options={"fusion": "bp", "inclusion": 0.3, "stretch": False},
    ),
    "dino": TwoStages(
        Stage((Dino(), Shape()), fit_network),
        Stage((Shape(),), fit_few_trees),
        first_share=0.75,
        bpt_options={"n_regions": 500, "adjacency": "leaves"},
        sharpness=2.0,
        fusion_options={"fusion": "bp", "inclusion": 0.3, "stretch": False},
        model=DinoModel,
    ),
}


def train_recipe(
    recipe: str,
    images: PathLike,
    masks: PathLike,
    cues: Sequence[CueLike] = (),
    *,
    validation: float = 0.05,
    max_images: int | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
    **bpt_options: Any,
) -> NodeModel:
    """Train a model as the shipped one was.

    Parameters
    ----------
    recipe : {"boosted", "dino"}
    cues : list of cues
        Your own, which both stages get beside their usual ones.
    validation, max_images, jobs, progress
        As in `saltree.train`. Further keywords are options of `saltree.bpt`.
    """
    check_choice("recipe", recipe, RECIPES)
    plan = RECIPES[recipe]
    options = {**plan.bpt_options, **bpt_options}
    build = builder_with("bpt", options)
    fitting, held_out = split(training_pairs(images, masks, max_images), validation)
    second_pairs, first_pairs = split(fitting, plan.first_share)
    if not first_pairs:
        raise DatasetError("two stages need at least two images to fit")

    features = Columns((*plan.first.cues, *cues))
    first = Learned(
        features, plan.first.fit(tabulate(first_pairs, build, features, SAMPLING, jobs, progress))
    )
    features = Columns((Context(first), *plan.second.cues, *cues))
    classifier = plan.second.fit(tabulate(second_pairs, build, features, SAMPLING, jobs, progress))
    model = plan.model(
        Learned(features, classifier, plan.sharpness), "bpt", options, plan.fusion_options
    )
    return validated(model, len(fitting), held_out, jobs, progress)
