"""Adding cues to a frozen model, by a small classifier on top of it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from saltree._internal.files import PathLike
from saltree.cues import Columns, Cue, Normalized
from saltree.cues.base import CueLike
from saltree.errors import OptionError
from saltree.image.masks import MaskValues
from saltree.io.layer_folders import LayerFolders
from saltree.io.pairing import Files
from saltree.models import Learned, Model, get_model
from saltree.models.learned import LogOdds
from saltree.parallel import Scheduler, Workers
from saltree.training.examples import find_examples, hold_out
from saltree.training.fitting import fit, seeded_copy, validated
from saltree.training.graphs import TrainingGraphs
from saltree.training.table import Sampling, tabulate


def train_head(
    model: Model | str | PathLike,
    images: Files,
    masks: Files | None,
    cues: Sequence[CueLike],
    classifier: Any = None,
    *,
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
    """Add cues to a model, by fitting a small classifier on top of it.

    The model stays frozen, and keeps its builder and its fusion. The head reads the log odds z of
    the model's own cue beside your cues x, and by default it is a logistic regression:
    p = 1 / (1 + exp(-(a z + w x + b))). With so few weights, some dozens of images are enough, and
    a cue that does not help changes little. A cue that is no probability enters scaled to 0-1.

    Parameters
    ----------
    model : Model, or its name or file
        What to add to. Use images that it was not trained on, since it is too sure of those.
    images, masks : path, or list of paths
        As in `saltree.train`. Saved graphs must come from the model's builder.
    cues : list of cues
        What to add.
    classifier : scikit-learn classifier, optional
        In place of the logistic regression on standardized features.
    seed : int
        For the draw of 100 nodes from each image, and for the classifier.
    validation, max_images, object_values, ignore_values : optional
        As in `saltree.train`.
    layers, transparency : optional
        As in `saltree.train`. Layers reach your cues, and a trained model keeps its tree.
    jobs, scheduler, progress : optional
        As in `saltree.train`.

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
    if not isinstance(base, Model):
        raise OptionError(f"a head needs a model with a cue; got {model!r:.60}")
    own: Cue = LogOdds(base.cue) if isinstance(base.cue, Learned) else Normalized(base.cue)
    features = Columns((own, *Columns(cues).cues))
    if classifier is None:
        classifier = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    sampling = Sampling(all_nodes=True, per_image=100, seed=seed)
    estimator, workers = seeded_copy(classifier, seed), Workers(jobs, scheduler, progress)
    examples = find_examples(
        images, masks, max_images, object_values, ignore_values, layers, transparency
    )
    fitting, held_out = hold_out(examples, validation, 0.1)
    graphs = TrainingGraphs.under(base, examples)
    table = tabulate(fitting, graphs, features, sampling, workers)
    # The fit undoes the model's sharpening, which its low MAE rests on, so that is applied again.
    sharpness = base.cue.sharpness if isinstance(base.cue, Learned) else 1.0
    fitted = fit(estimator, table, purity=0.5)
    head = Learned(features, fitted, sharpness, tuple(table.columns), graphs.working_size)
    return validated(replace(base, cue=head), len(fitting), seed, held_out, workers)
