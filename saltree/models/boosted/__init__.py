"""The model `boosted`: boosted trees on a library of node features, refined on the graph."""

from pathlib import Path

from saltree.builders import BPT
from saltree.cues import (
    SOH,
    Ancestral,
    Appearance,
    BorderLikeness,
    BoundaryConnectivity,
    ColorSpread,
    Columns,
    Cue,
    Objectness,
    RangeContrast,
    Ranked,
    Shape,
)
from saltree.models.fusion import TreePropagation
from saltree.models.recipe import Shipped, Stage, TwoStages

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

LIBRARY: tuple[Cue, ...] = (
    *_OF_THE_REGION,
    Ranked(Columns(_OF_THE_REGION), _MOST_USEFUL),
    Ancestral(Columns(_OF_THE_REGION), (*_FORM, *_MOST_USEFUL)),
)

BOOSTED = Shipped(
    Path(__file__).with_name("weights.json"),
    TwoStages(
        Stage(LIBRARY, n_trees=400),
        Stage(LIBRARY, n_trees=400),
        first_share=0.5,
        builder=BPT(200, working_size=250),
        sharpness=2.5,
        fusion=TreePropagation(inclusion=0.3, stretch=False),
    ),
)
