"""Training a node model on a folder of images and masks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from saltree._internal.options import check_number
from saltree.builders import Pyramid
from saltree.builders.base import BuilderLike
from saltree.cues.base import CueLike
from saltree.image.masks import MaskValues
from saltree.io.layer_folders import LayerFolders
from saltree.io.pairing import Files
from saltree.models import KONG_CUES, Model
from saltree.models.kong import REINFORCEMENT, features
from saltree.parallel import Scheduler, Workers
from saltree.training.examples import find_examples, hold_out
from saltree.training.fitting import fit, learned_cue, seeded_copy
from saltree.training.graphs import TrainingGraphs
from saltree.training.table import NodeTable, Sampling, tabulate
from saltree.training.validation import validated


def node_table(
    images: Files,
    masks: Files | None = None,
    cues: Sequence[CueLike] = KONG_CUES,
    *,
    smooth: bool = True,
    products: int = 4,
    hierarchy: BuilderLike | None = None,
    all_nodes: bool = False,
    max_images: int | None = None,
    object_values: MaskValues = None,
    ignore_values: MaskValues = None,
    layers: LayerFolders | None = None,
    transparency: bool | None = None,
    jobs: int | None = None,
    scheduler: Scheduler = None,
    progress: bool = True,
    **hierarchy_options: Any,
) -> NodeTable:
    """Return the features and labels that `train` would fit, given the same options.

    Parameters
    ----------
    images, masks : path, or list of paths
        As in `train`.
    cues, smooth, products, hierarchy, all_nodes, max_images : optional
        As in `train`.
    object_values, ignore_values : int or iterable of int, optional
        As in `train`.
    layers, transparency : optional
        As in `train`.
    jobs, scheduler, progress : optional
        As in `saltree.batch.Plan.results`.
    **hierarchy_options
        Those of the builder. ``auto_exposure`` is on unless you turn it off here.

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
    columns = features(cues, smooth=smooth, products=products)
    examples = find_examples(
        images, masks, max_images, object_values, ignore_values, layers, transparency
    )
    graphs = TrainingGraphs.choose(examples, hierarchy, hierarchy_options, Pyramid())
    workers = Workers(jobs, scheduler, progress)
    return tabulate(examples, graphs, columns, Sampling(all_nodes), workers)


def train(
    images: Files,
    masks: Files | None = None,
    cues: Sequence[CueLike] = KONG_CUES,
    classifier: Any = None,
    *,
    smooth: bool = True,
    products: int = 4,
    hierarchy: BuilderLike | None = None,
    all_nodes: bool = False,
    reinforcement: float | None = REINFORCEMENT,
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
    """Fit a classifier that tells object regions from background. The defaults are Kong's.

    Parameters
    ----------
    images, masks : path, or list of paths
        Folders or lists whose files pair by name. The images can be saved graphs, which need no
        masks if their nodes have ``object_share``.
    cues : list of cues
        Built-in ones or your own.
    classifier : scikit-learn classifier, optional
        A copy of it is fitted, with regions weighted by area if it takes weights. The default is
        logistic regression.
    smooth : bool
        Scale each cue to 0-1 and smooth it by color clusters and by neighbors. Cues that hold a
        `saltree.cues.Layer` or `saltree.cues.LayerDistance` are only scaled, and come last.
    products : int
        Use the products of up to so many cues. 1 uses the cues alone.
    hierarchy : {"pyramid", "bpt", "ucm", "object_tree"}, Builder or callable, optional
        Further keywords are its options. By default it is that of the saved graphs, or "pyramid".
    all_nodes : bool
        Learn from every node, and not only from the leaves.
    reinforcement : float or None
        See `saltree.models.Model`. None leaves that step out.
    seed : int
        The ``random_state`` of each step of the classifier that has none. Nothing else is random.
    validation : float, optional
        The share of the images to hold out: by default 0.1, and none if there are no masks.
        Their scores are ``model.training["validation"]``.
    max_images : int, optional
        Use so many images, spread evenly over the folder.
    object_values, ignore_values : int or iterable of int, optional
        The masks' values for the object, and for pixels that count nowhere.
    layers : dict, optional
        For each layer's name, a folder or list of files that pair with the pictures by name, as
        masks do. See `saltree.with_layers`.
    transparency : bool, optional
        Whether the last of two or four channels is alpha. By default its values decide.
    jobs, scheduler, progress : optional
        As in `saltree.batch.Plan.results`.
    **hierarchy_options
        Those of the builder. ``auto_exposure`` is on unless you turn it off here.

    Returns
    -------
    Model
        With the builder of its training, and the mean as its fusion.

    Raises
    ------
    DatasetError
        If a mask is missing or unusable, or the regions are all of one class.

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

    if reinforcement is not None:
        check_number("reinforcement", reinforcement)
    if classifier is None:
        classifier = LogisticRegression(solver="newton-cholesky")
    sampling, estimator = Sampling(all_nodes, seed=seed), seeded_copy(classifier, seed)
    examples = find_examples(
        images, masks, max_images, object_values, ignore_values, layers, transparency
    )
    fitting, held_out = hold_out(examples, validation, 0.1)
    columns = features(cues, smooth=smooth, products=products)
    graphs = TrainingGraphs.choose(examples, hierarchy, hierarchy_options, Pyramid())
    workers = Workers(jobs, scheduler, progress)
    table = tabulate(fitting, graphs, columns, sampling, workers)
    cue = learned_cue(columns, fit(estimator, table), table, graphs.working_size)
    model = graphs.model(cue, reinforcement=reinforcement)
    return validated(model, len(fitting), seed, held_out, workers)
