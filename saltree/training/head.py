"""Adding cues to a frozen model, by a small classifier on top of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from saltree._internal.files import PathLike
from saltree.cues import Columns, Cue, Normalized
from saltree.cues.base import CueLike
from saltree.datasets import Dataset
from saltree.datasets.find import Files
from saltree.errors import OptionError
from saltree.models import Learned, Model, get_model
from saltree.models.learned.classifiers import Linear, as_stored
from saltree.models.learned.cue import LogOdds
from saltree.parallel import Scheduler, Workers
from saltree.training.classifiers import fit, learned_cue, seeded_copy
from saltree.training.data import hold_out, only_data, validated
from saltree.training.graphs import TrainingGraphs
from saltree.training.table import NodeTable, Sampling, tabulate

#: A model whose log odds get a smaller weight than this says too little to set the scale.
_LEAST_WEIGHT = 0.05


def train_head(
    model: Model | str | PathLike,
    images: Dataset | Files,
    masks: Files | None = None,
    cues: Sequence[CueLike] = (),
    classifier: Any = None,
    *,
    seed: int = 0,
    validation: float | None = None,
    jobs: int | None = None,
    scheduler: Scheduler = None,
    progress: bool = True,
    **options: Any,
) -> Model:
    """Add cues to a model, by fitting a small classifier on top of it.

    The model stays frozen, and keeps its builder and its fusion. The head reads the log odds z of
    the model's own cue beside your cues x, and by default it is a logistic regression:
    p = 1 / (1 + exp(-(a z + w x + b))). With so few weights, some dozens of images are enough.

    On a trained model, the default head keeps that model's threshold and sharpness. So cues that
    say nothing leave the map as it is, and any gain is theirs. Another `classifier` changes the map
    by itself, and so does a head on a cue that is no probability, which enters scaled to 0-1.
    Compare those with a head without cues.

    Parameters
    ----------
    model : Model, or its name or file
        What to add to. Use images that it was not trained on, since it is too sure of those.
    images, masks : Dataset, path, or list of paths
        As in `saltree.train`. Saved graphs must come from the model's builder.
    cues : list of cues
        What to add. It can be empty.
    classifier : scikit-learn classifier, optional
        In place of the logistic regression on standardized features.
    seed : int
        For the draw of 100 nodes from each image, and for the classifier.
    validation, jobs, scheduler, progress : optional
        As in `saltree.train`.
    **options
        Those of `saltree.Dataset`. Layers reach your cues, and a trained model keeps its tree.

    Returns
    -------
    Model
        A copy of `model` whose cue is the head. Its file holds the frozen weights too.

    Raises
    ------
    DatasetError
        If a mask is missing or unusable, or the regions are all of one class.

    Examples
    --------
    >>> import tempfile, saltree
    >>> photo = saltree.demo_photo()[::4, ::4]
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.write_png(f"{folder}/images/a.png", photo)
    ...     saltree.write_png(f"{folder}/masks/a.png", photo[..., 2] > 128)
    ...     model = saltree.train_head("boosted", f"{folder}/images", f"{folder}/masks", ["lab"])
    >>> model.cue.feature_names
    ('learned', 'lab[0]', 'lab[1]', 'lab[2]')
    """
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    base = get_model(model)
    if base.cue is None:
        raise OptionError(f"a head needs a model with a cue; got {model!r:.60}")
    own: Cue = LogOdds(base.cue) if isinstance(base.cue, Learned) else Normalized(base.cue)
    features = Columns((own, *(Columns(cues).cues if cues not in ([], ()) else ())))
    keeps_scale = classifier is None and isinstance(base.cue, Learned)
    if classifier is None:
        classifier = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    sampling = Sampling(all_nodes=True, per_image=100, seed=seed)
    estimator, workers = seeded_copy(classifier, seed), Workers(jobs, scheduler, progress)
    data = only_data(images, masks, options)
    fitting, held_out = hold_out(data, validation, 0.1)
    graphs = TrainingGraphs.under(base, data)
    table = tabulate(fitting, graphs, features, sampling, workers)
    # The fit undoes the model's sharpening, which its low MAE rests on, so that is applied again.
    sharpness = base.cue.sharpness if isinstance(base.cue, Learned) else 1.0
    fitted = fit(estimator, table, purity=0.5)
    if keeps_scale:
        fitted = _in_scale_of_model(fitted, seeded_copy(classifier, seed), table, sharpness)
    head = learned_cue(features, fitted, table, graphs.working_size, sharpness)
    return validated(
        replace(base, cue=head, name=f"{base.name} + head"), len(fitting), seed, held_out, workers
    )


def _in_scale_of_model(fitted: Any, estimator: Any, table: NodeTable, sharpness: float) -> Linear:
    """Take out of a linear head what a fit to the model's log odds alone would change."""
    alone = as_stored(fit(estimator, replace(table, features=table.features[:, :1]), purity=0.5))
    head = as_stored(fitted)
    assert isinstance(alone, Linear)
    assert isinstance(head, Linear)
    if alone.weights[0] < _LEAST_WEIGHT:
        return head
    scale = alone.weights[0] * sharpness
    return Linear(head.weights / scale, np.array((head.bias - alone.bias) / scale))
