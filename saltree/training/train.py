"""Training a node model on a folder of images and masks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from saltree._internal.options import check_number
from saltree.builders import Pyramid
from saltree.builders.base import BuilderLike
from saltree.cues.base import CueLike
from saltree.datasets import Dataset
from saltree.datasets.find import Files
from saltree.models import KONG_CUES, Model
from saltree.models.kong import REINFORCEMENT, features
from saltree.parallel import Scheduler, Workers
from saltree.training.classifiers import fit, learned_cue, seeded_copy
from saltree.training.data import hold_out, training_data, validated
from saltree.training.graphs import TrainingGraphs
from saltree.training.table import NodeTable, Sampling, tabulate


def node_table(
    images: Dataset | Files,
    masks: Files | None = None,
    cues: Sequence[CueLike] | None = None,
    *,
    smooth: bool = True,
    products: int = 4,
    hierarchy: BuilderLike | None = None,
    all_nodes: bool = False,
    jobs: int | None = None,
    scheduler: Scheduler = None,
    progress: bool = True,
    **options: Any,
) -> NodeTable:
    """Return the features and labels that `train` would fit, given the same options.

    Parameters
    ----------
    images, masks : Dataset, path, or list of paths
        As in `train`.
    cues, smooth, products, hierarchy, all_nodes : optional
        As in `train`.
    jobs, scheduler, progress : optional
        As in `saltree.batch.Plan.results`.
    **options
        Those of `saltree.Dataset`, and those of the builder. ``auto_exposure`` is on unless you
        turn it off here.

    Returns
    -------
    NodeTable
        A row for each leaf, or each node, of each image.

    Examples
    --------
    >>> import tempfile, saltree
    >>> photo = saltree.demo_photo()[::4, ::4]
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.write_png(f"{folder}/images/a.png", photo)
    ...     saltree.write_png(f"{folder}/masks/a.png", photo[..., 2] > 128)
    ...     table = saltree.node_table(f"{folder}/images", f"{folder}/masks", hierarchy="bpt")
    >>> table.features.shape
    (100, 15)
    """
    columns = features(KONG_CUES if cues is None else cues, smooth=smooth, products=products)
    data, options = training_data(images, masks, options)
    graphs = TrainingGraphs.choose(data, hierarchy, options, Pyramid())
    workers = Workers(jobs, scheduler, progress)
    return tabulate(data, graphs, columns, Sampling(all_nodes), workers)


def train(
    images: Dataset | Files,
    masks: Files | None = None,
    cues: Sequence[CueLike] | None = None,
    classifier: Any = None,
    *,
    smooth: bool = True,
    products: int = 4,
    hierarchy: BuilderLike | None = None,
    all_nodes: bool = False,
    reinforcement: float | None = REINFORCEMENT,
    seed: int = 0,
    validation: float | None = None,
    jobs: int | None = None,
    scheduler: Scheduler = None,
    progress: bool = True,
    **options: Any,
) -> Model:
    """Fit a classifier that tells object regions from background. The defaults are Kong's.

    Parameters
    ----------
    images, masks : Dataset, path, or list of paths
        A `saltree.Dataset` alone, or the pictures and masks of one.
    cues : list of cues, optional
        Built-in ones or your own. The default is `saltree.models.KONG_CUES`.
    classifier : scikit-learn classifier, optional
        A copy of it is fitted, with regions weighted by area if it takes weights. The default is
        logistic regression.
    smooth : bool
        Scale each cue to 0-1 and smooth it by color clusters and by neighbors. Cues that hold a
        `saltree.cues.Layer` or `saltree.cues.LayerDistance` are only scaled, and come last.
    products : int
        Use the products of up to so many cues. 1 uses the cues alone.
    hierarchy : {"pyramid", "bpt", "ucm", "object_tree"}, Builder or callable, optional
        By default it is that of the saved graphs, or "pyramid".
    all_nodes : bool
        Learn from every node, and not only from the leaves.
    reinforcement : float or None
        See `saltree.models.Model`. None leaves that step out.
    seed : int
        The ``random_state`` of each step of the classifier that has none. Nothing else is random.
    validation : float, optional
        The share of the images to hold out: by default 0.1, and none if there are no masks.
        Their scores are ``model.training["validation"]``.
    jobs, scheduler, progress : optional
        As in `saltree.batch.Plan.results`.
    **options
        Those of `saltree.Dataset`, and those of the builder. ``auto_exposure`` is on unless you
        turn it off here.

    Returns
    -------
    Model
        With the builder of its training, and the mean as its fusion.

    Raises
    ------
    DatasetError
        If a mask is missing or unusable, or the regions are all of one class.

    Notes
    -----
    A region is an example of an object if at least 80% of it is in the true mask, and of background
    if at most 20% is. Other regions are left out. There can be at most 2,000 products. Saved graphs
    must all come from one builder with the same options.

    References
    ----------
    D. Kong, L. Duan, P. Wu and W. Yang, "Salient region detection via feature combination and
    discriminative classifier", 2015.

    Examples
    --------
    >>> import tempfile, saltree
    >>> photo = saltree.demo_photo()[::4, ::4]
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.write_png(f"{folder}/images/a.png", photo)
    ...     saltree.write_png(f"{folder}/masks/a.png", photo[..., 2] > 128)
    ...     model = saltree.train(f"{folder}/images", f"{folder}/masks", ["lab"], products=1)
    >>> model.cue.feature_names
    ('lab[0]', 'lab[1]', 'lab[2]')
    """
    from sklearn.linear_model import LogisticRegression

    check_number("reinforcement", reinforcement, optional=True)
    if classifier is None:
        classifier = LogisticRegression(solver="newton-cholesky")
    sampling, estimator = Sampling(all_nodes, seed=seed), seeded_copy(classifier, seed)
    data, options = training_data(images, masks, options)
    fitting, held_out = hold_out(data, validation, 0.1)
    columns = features(KONG_CUES if cues is None else cues, smooth=smooth, products=products)
    graphs = TrainingGraphs.choose(data, hierarchy, options, Pyramid())
    workers = Workers(jobs, scheduler, progress)
    table = tabulate(fitting, graphs, columns, sampling, workers)
    cue = learned_cue(columns, fit(estimator, table), table, graphs.working_size)
    model = graphs.model(cue, reinforcement=reinforcement)
    return validated(model, len(fitting), seed, held_out, workers)
