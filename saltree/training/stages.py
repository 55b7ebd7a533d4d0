"""The features and settings with which each shipped model of two stages is trained."""

from collections.abc import Callable
from dataclasses import dataclass

from saltree.backbones import Network
from saltree.builders import BPT, Builder, ObjectTree
from saltree.cues import (
    SOH,
    Ancestral,
    Appearance,
    BorderLikeness,
    BoundaryConnectivity,
    ColorSpread,
    Columns,
    Cue,
    DecoderSaliency,
    Dino,
    Objectness,
    RangeContrast,
    Ranked,
    Shape,
)
from saltree.cues.network import WithDecoder
from saltree.models import Fusion, TreePropagation


@dataclass(frozen=True)
class Stage:
    """A classifier of some features: so many boosted trees, or else a network of one layer."""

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
    fusion: Fusion
    #: Makes of the first stage the score whose context the second sees.
    first_score: Callable[[Cue], Cue] | None = None
    #: One image in so many also gives a made-up picture, such as a product or a drawing.
    staged_every: int | None = None
    #: One image in so many is also shown in gray.
    gray_every: int | None = None
    nodes_per_image: int = 100
    quick_context: bool = False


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
        fusion=TreePropagation(inclusion=0.3, stretch=False),
    ),
    "compact": TwoStages(
        DecoderSaliency("compact"),
        Stage((Shape(),), n_trees=150, tree_leaves=15),
        first_share=0,
        builder=ObjectTree(200, plain_edges=False),
        sharpness=2.0,
        fusion=TreePropagation(inclusion=0.3, stretch=False),
        staged_every=1,
        gray_every=1,
        nodes_per_image=150,
        quick_context=True,
    ),
    "dino": TwoStages(
        Stage((Dino(), Shape())),
        Stage((Shape(),), n_trees=150),
        first_share=0.75,
        builder=ObjectTree(network=Network("dino")),
        sharpness=2.0,
        fusion=TreePropagation(inclusion=0.3, stretch=False),
        first_score=WithDecoder,
        staged_every=4,
    ),
}
