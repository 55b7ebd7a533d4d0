"""The recipes of the shipped models of two stages, and training by them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from saltree._internal.options import check_choice
from saltree._internal.parts import with_options
from saltree.backbones import Network
from saltree.backbones.network import Backbone
from saltree.builders import BPT, Builder, ObjectTree
from saltree.builders.base import BuilderLike, as_builder
from saltree.cues import (
    SOH,
    Ancestral,
    Appearance,
    BackboneFeatures,
    BorderLikeness,
    BoundaryConnectivity,
    ColorSpread,
    Columns,
    Context,
    Cue,
    DecoderSaliency,
    Dino,
    Objectness,
    RangeContrast,
    Ranked,
    Shape,
)
from saltree.cues.base import CueLike
from saltree.cues.network import WithDecoder
from saltree.datasets import Dataset
from saltree.datasets.find import Files
from saltree.errors import DatasetError, OptionError
from saltree.models import Learned, Model, TreePropagation
from saltree.models.closer_look import ANY_SIZE
from saltree.parallel import Scheduler, Workers
from saltree.training.classifiers import fit_network, fit_trees, learned_cue
from saltree.training.data import hold_out, training_data, validated
from saltree.training.graphs import TrainingGraphs
from saltree.training.table import Sampling, tabulate

FUSION = TreePropagation(inclusion=0.3, stretch=False)
_SAMPLING = Sampling(all_nodes=True, per_image=100, empty_every=4)


@dataclass(frozen=True)
class Stage:
    """A classifier of some features: so many boosted trees, or else a small perceptron."""

    cues: tuple[Cue, ...]
    n_trees: int | None = None
    tree_leaves: int = 63


@dataclass(frozen=True)
class TwoStages:
    """A second stage learns from the scores of a first in their context, on other images.

    On its own training images, the first stage is too sure of itself.
    """

    #: A cue stands for a first stage that is already trained.
    first: Stage | Cue
    second: Stage
    #: Of the training images, the share that the first stage learns from.
    first_share: float
    builder: Builder
    sharpness: float
    #: Makes of the first stage the score whose context the second sees.
    first_score: Callable[[Cue], Cue] | None = None
    sampling: Sampling = _SAMPLING
    quick_context: bool = False
    closer_look: bool | Literal["any_size"] = True


_OF_THE_REGION = (
    Shape(),
    Appearance(),
    RangeContrast(),
    BorderLikeness(),
    ColorSpread(),
    BoundaryConnectivity(),
    SOH("mean"),
    Objectness(),
)

# These say the most about a region, so they also come as ranks and for its ancestors.
_MOST_USEFUL = (
    "appearance.gradient",
    "appearance.sharpness",
    "range_contrast.mean_1",
    "range_contrast.color_0.3",
    "border_likeness.color_all",
    "border_likeness.mean_all",
    "color_spread.both_off_center",
    "color_spread.both_width",
    "boundary_connectivity.color_to_border",
    "boundary_connectivity.contour_to_border",
    "boundary_connectivity.light_barrier",
    "boundary_connectivity.chroma_barrier",
    "soh",
)
_FORM = (
    "shape.area",
    "shape.off_center",
    "shape.width",
    "shape.border_contact",
    "shape.raggedness",
)

_NAMED_FEATURES: tuple[Cue, ...] = (
    *_OF_THE_REGION,
    Ranked(Columns(_OF_THE_REGION), _MOST_USEFUL),
    Ancestral(Columns(_OF_THE_REGION), (*_FORM, *_MOST_USEFUL)),
)

RECIPES = {
    "boosted": TwoStages(
        Stage(_NAMED_FEATURES, n_trees=400),
        Stage(_NAMED_FEATURES, n_trees=400),
        first_share=0.5,
        builder=BPT(200, working_size=250),
        sharpness=2.5,
    ),
    "compact": TwoStages(
        DecoderSaliency("compact2"),
        Stage((Shape(),), n_trees=150, tree_leaves=15),
        first_share=0,
        builder=ObjectTree(200, plain_edges=False, flat_shapes=True),
        sharpness=2.0,
        sampling=replace(_SAMPLING, per_image=150, gray_every=1, staged_every=1),
        quick_context=True,
        closer_look=ANY_SIZE,
    ),
    "dino": TwoStages(
        Stage((Dino(), Shape())),
        Stage((Shape(),), n_trees=150),
        first_share=0.75,
        builder=ObjectTree(network=Network("dino"), flat_shapes=True),
        sharpness=1.3,
        first_score=WithDecoder,
        sampling=replace(_SAMPLING, staged_every=4),
        closer_look=ANY_SIZE,
    ),
}


def train_recipe(
    recipe: str,
    images: Dataset | Files,
    masks: Files | None = None,
    cues: Sequence[CueLike] = (),
    *,
    hierarchy: BuilderLike | None = None,
    backbone: Backbone | None = None,
    seed: int = 0,
    validation: float | None = None,
    jobs: int | None = None,
    scheduler: Scheduler = None,
    progress: bool = True,
    **options: Any,
) -> Model:
    """Train a model of two stages from nothing, as the shipped one of that name was.

    Parameters
    ----------
    recipe : {"boosted", "compact", "dino"}
        The shipped model. The first stage of "compact" is its network, which stays as it is.
    images, masks : Dataset, path, or list of paths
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
    jobs, scheduler, progress : optional
        As in `saltree.train`.
    **options
        Those of `saltree.Dataset`, and those of the builder. ``auto_exposure`` is on unless you
        turn it off here.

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
    sampling = replace(plan.sampling, seed=seed)
    if backbone is not None and recipe != "dino":
        raise OptionError(f"the recipe {recipe} takes no backbone; add BackboneFeatures to cues=")
    data, options = training_data(images, masks, options)
    if backbone is not None:  # the shipped decoder reads DINOv2 only
        plan = replace(plan, builder=with_options(BPT(), _size(plan.builder)), first_score=None)
    is_other = isinstance(hierarchy, str) and hierarchy != plan.builder.name
    usual = as_builder(hierarchy) if hierarchy and is_other else plan.builder
    usual = with_options(usual, _size(plan.builder))
    graphs = TrainingGraphs.choose(data, hierarchy, options, usual)
    graphs = replace(graphs, closer_look=plan.closer_look)
    fitting, held_out = hold_out(data, validation, 0.05)
    own_network = Dino() if backbone is None else BackboneFeatures(backbone)

    def fitted(stage: Stage, part: Dataset, *before: Cue, sharpness: float = 1.0) -> Learned:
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
        for_second, for_first = fitting.split(plan.first_share)
        if not for_first:
            raise DatasetError("two stages need at least two images to fit")
        first = fitted(first, for_first)
    score = first if plan.first_score is None else plan.first_score(first)
    context = Context(score, plan.quick_context)
    cue = fitted(plan.second, for_second, context, sharpness=plan.sharpness)
    model = graphs.model(cue, fusion=FUSION, name=f"{recipe} (retrained)")
    return validated(model, len(fitting), seed, held_out, workers)


def _size(builder: Builder) -> dict[str, Any]:
    return {name: getattr(builder, name) for name in ("n_regions", "working_size")}
