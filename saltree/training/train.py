"""Training a node model on a folder of images and masks."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from saltree._internal.files import PathLike
from saltree._internal.options import check_number
from saltree.cues.base import CueLike
from saltree.errors import DatasetError, OptionError
from saltree.image import to_bytes
from saltree.image.masks import MaskValues
from saltree.metrics import Evaluation, MapScores, score_map
from saltree.models import KONG_CUES, Learned, NodeModel, Pipeline, features
from saltree.models.kong import REINFORCEMENT
from saltree.models.registry import Step
from saltree.parallel import Scheduler, Workers
from saltree.training.building import Building
from saltree.training.examples import Example, find_examples, hold_out
from saltree.training.table import PURITY, NodeTable, Sampling, tabulate

_USUAL: dict[str, dict[str, Any]] = {"pyramid": {}}


def node_table(
    images: PathLike,
    masks: PathLike | None = None,
    cues: Sequence[CueLike] = KONG_CUES,
    *,
    smooth: bool = True,
    products: int = 4,
    hierarchy: str | Step | None = None,
    all_nodes: bool = False,
    max_images: int | None = None,
    object_values: MaskValues = None,
    ignore_values: MaskValues = None,
    jobs: int | None = None,
    scheduler: Scheduler = None,
    progress: bool = True,
    **hierarchy_options: Any,
) -> NodeTable:
    """Return the features and labels that `train` would fit, given the same options."""
    columns = features(cues, smooth=smooth, products=products)
    examples = find_examples(images, masks, max_images, object_values, ignore_values)
    building = Building.choose(examples, hierarchy, hierarchy_options, _USUAL)
    workers = Workers(jobs, scheduler, progress)
    return tabulate(examples, building, columns, Sampling(all_nodes), workers)


def train(
    images: PathLike,
    masks: PathLike | None = None,
    cues: Sequence[CueLike] = KONG_CUES,
    classifier: Any = None,
    *,
    smooth: bool = True,
    products: int = 4,
    hierarchy: str | Step | None = None,
    all_nodes: bool = False,
    reinforcement: float | None = REINFORCEMENT,
    validation: float | None = None,
    max_images: int | None = None,
    object_values: MaskValues = None,
    ignore_values: MaskValues = None,
    jobs: int | None = None,
    scheduler: Scheduler = None,
    progress: bool = True,
    **hierarchy_options: Any,
) -> NodeModel:
    """Fit a classifier that tells object regions from background. The defaults are Kong's.

    Parameters
    ----------
    images, masks : path
        Folders whose files pair by name. The images can be saved graphs, which need no masks if
        their nodes have ``object_share``.
    cues : list of cues
        Built-in ones or your own.
    classifier : scikit-learn classifier, optional
        A copy of it is fitted, with regions weighted by area if it takes weights. The default is
        logistic regression.
    smooth : bool
        Scale each cue to 0-1 and smooth it by color clusters and by neighbors.
    products : int
        Use the products of up to so many cues. 1 uses the cues alone.
    hierarchy : {"pyramid", "bpt", "ucm"} or callable, optional
        Further keywords are its options. By default it is that of the saved graphs, or "pyramid".
    all_nodes : bool
        Learn from every node, and not only from the leaves.
    reinforcement : float or None
        See `saltree.models.reinforce`. None leaves that step out.
    validation : float, optional
        The share of the images to hold out: by default 0.1, and none if there are no masks.
        Their scores are ``model.training["validation"]``.
    max_images : int, optional
        Use so many images, spread evenly over the folder.
    object_values, ignore_values : int or iterable of int, optional
        The masks' values for the object, and for pixels that count nowhere.
    jobs, scheduler, progress
        As in `saltree.batch.Plan.results`.

    Raises
    ------
    DatasetError
        If a mask is missing or unusable, or the regions are all of one class.
    """
    if reinforcement is not None:
        check_number("reinforcement", reinforcement)
    examples = find_examples(images, masks, max_images, object_values, ignore_values)
    fitting, held_out = hold_out(examples, validation, 0.1)
    columns, estimator = features(cues, smooth=smooth, products=products), _unfitted(classifier)
    building = Building.choose(examples, hierarchy, hierarchy_options, _USUAL)
    workers = Workers(jobs, scheduler, progress)
    table = tabulate(fitting, building, columns, Sampling(all_nodes), workers)
    cue = Learned(columns, fit(estimator, table))
    model = NodeModel(cue, building.hierarchy, building.options, reinforcement=reinforcement)
    return validated(model, len(fitting), held_out, workers)


def validated(
    model: NodeModel, n_fitted: int, held_out: list[Example], workers: Workers
) -> NodeModel:
    """Return the model with its record of training."""
    record: dict[str, Any] = {"images": n_fitted}
    evaluation = Evaluation()
    for scores in workers.map_all(partial(_score, model), held_out) if held_out else ():
        if scores is not None:
            evaluation.add_scores(scores)
    if evaluation:
        summary = {key: round(value, 4) for key, value in evaluation.summary().items()}
        record["validation"] = {"images": len(evaluation)} | summary
    return replace(model, training=record)


def _score(model: NodeModel, example: Example) -> MapScores | None:
    assert example.mask is not None
    mask = example.reader(example.mask)
    if mask.counted is not None and not mask.counted.any():
        return None
    return score_map(to_bytes(Pipeline.of(model).map(example.image)), mask)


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
