"""Training a node model on a folder of images and masks."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from saltree._files import PathLike
from saltree._options import check_count, check_number, check_share
from saltree.batch.evaluate import Progress, evaluate, silent
from saltree.batch.files import Pair, pair_with_masks
from saltree.batch.table import PURITY, NodeTable, Sampling, tabulate
from saltree.cues.base import CueLike
from saltree.errors import DatasetError, OptionError
from saltree.models import KONG_CUES, Learned, NodeModel, Recipe, features
from saltree.models.kong import REINFORCEMENT
from saltree.models.recipe import Step, builder_with


def node_table(
    images: PathLike,
    masks: PathLike,
    cues: Sequence[CueLike] = KONG_CUES,
    *,
    smooth: bool = True,
    products: int = 4,
    hierarchy: str | Step = "pyramid",
    all_nodes: bool = False,
    max_images: int | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
    **hierarchy_options: Any,
) -> NodeTable:
    """Return the features and labels that `train` would fit, given the same options."""
    columns = features(cues, smooth=smooth, products=products)
    build = builder_with(hierarchy, hierarchy_options)
    return tabulate(
        training_pairs(images, masks, max_images),
        build,
        columns,
        Sampling(all_nodes),
        jobs,
        progress,
    )


def train(
    images: PathLike,
    masks: PathLike,
    cues: Sequence[CueLike] = KONG_CUES,
    classifier: Any = None,
    *,
    smooth: bool = True,
    products: int = 4,
    hierarchy: str | Step = "pyramid",
    all_nodes: bool = False,
    reinforcement: float | None = REINFORCEMENT,
    validation: float = 0.1,
    max_images: int | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
    **hierarchy_options: Any,
) -> NodeModel:
    """Fit a classifier that tells object regions from background. The defaults are Kong's.

    Parameters
    ----------
    images, masks : path
        Folders whose files pair by name.
    cues : list of cues
        Built-in ones or your own.
    classifier : scikit-learn classifier, optional
        A copy of it is fitted, with regions weighted by area if it takes weights. The default is
        logistic regression.
    smooth : bool
        Scale each cue to 0-1 and smooth it by color clusters and by neighbors.
    products : int
        Use the products of up to so many cues. 1 uses the cues alone.
    hierarchy : {"pyramid", "bpt", "ucm"} or callable
        Further keywords are its options.
    all_nodes : bool
        Learn from every node, and not only from the leaves.
    reinforcement : float or None
        See `saltree.models.reinforce`. None leaves that step out.
    validation : float
        The share of the images to hold out. Their scores are ``model.training["validation"]``.
    max_images : int, optional
        Use so many images, spread evenly over the folder.
    progress : callable
        ``progress(results, total)`` wraps each pass over the images.

    Raises
    ------
    DatasetError
        If a mask is missing or unusable, or the regions are all of one class.
    """
    if reinforcement is not None:
        check_number("reinforcement", reinforcement)
    fitting, held_out = split(training_pairs(images, masks, max_images), validation)
    columns = features(cues, smooth=smooth, products=products)
    build, estimator = builder_with(hierarchy, hierarchy_options), _unfitted(classifier)
    table = tabulate(fitting, build, columns, Sampling(all_nodes), jobs, progress)
    cue = Learned(columns, fit(estimator, table))
    model = NodeModel(cue, hierarchy, hierarchy_options, reinforcement=reinforcement)
    return validated(model, len(fitting), held_out, jobs, progress)


def validated(
    model: NodeModel, n_fitted: int, held_out: list[Pair], jobs: int | None, progress: Progress
) -> NodeModel:
    """Return the model with its record of training."""
    record: dict[str, Any] = {"images": n_fitted}
    if held_out:
        method: Callable[..., Any] = partial(_map_of, Recipe.of(model))
        scores = evaluate(held_out, method=method, jobs=jobs, progress=progress).summary()
        record["validation"] = {"images": len(held_out)} | {
            k: round(v, 4) for k, v in scores.items()
        }
    return replace(model, training=record)


def _map_of(recipe: Recipe, image: PathLike) -> Any:
    return recipe(image)[0]


def training_pairs(images: PathLike, masks: PathLike, max_images: int | None) -> list[Pair]:
    pairs = pair_with_masks(images, masks, partial=True)
    if max_images is None:
        return pairs
    check_count("max_images", max_images)
    count = min(max_images, len(pairs))
    return [pairs[k * len(pairs) // count] for k in range(count)]


def split(pairs: list[Pair], share: float) -> tuple[list[Pair], list[Pair]]:
    """Hold out a share of the pairs, evenly spread, and leave at least one to fit."""
    check_share("validation", share)
    count = min(int(np.ceil(share * len(pairs))), len(pairs) - 1)
    held = {(2 * k + 1) * len(pairs) // (2 * count) for k in range(count)}
    return [p for k, p in enumerate(pairs) if k not in held], [pairs[k] for k in sorted(held)]


def _unfitted(classifier: Any) -> Any:
    from sklearn.base import BaseEstimator, clone, is_classifier
    from sklearn.linear_model import LogisticRegression

    if classifier is None:
        return LogisticRegression(solver="newton-cholesky")
    scores = hasattr(classifier, "predict_proba") or hasattr(classifier, "decision_function")
    if not (isinstance(classifier, BaseEstimator) and is_classifier(classifier) and scores):
        raise OptionError(
            f"expected a scikit-learn classifier that gives scores; got {classifier!r}"
        )
    return clone(classifier)


def fit(estimator: Any, table: NodeTable, purity: float = PURITY) -> Any:
    """Fit a scikit-learn classifier to the rows of a table that are pure enough of one class."""
    from sklearn.pipeline import Pipeline
    from sklearn.utils.validation import has_fit_parameter

    labels = table.labels_at(purity)
    for label, name in enumerate(("background", "object")):
        if label not in labels:
            raise DatasetError(f"training needs both classes, but the masks make no region {name}")
    clear = labels >= 0
    weights = table.weight[clear] / table.weight[clear].mean()
    prefix, last = "", estimator
    while isinstance(last, Pipeline):
        prefix, last = f"{prefix}{last.steps[-1][0]}__", last[-1]
    options = (
        {f"{prefix}sample_weight": weights} if has_fit_parameter(last, "sample_weight") else {}
    )
    rows = table.features if clear.all() else table.features[clear]
    return estimator.fit(rows, labels[clear], **options)
