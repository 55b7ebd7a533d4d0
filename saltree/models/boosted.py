"""The features of the model `boosted`."""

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

_OWN = (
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
_TELLING = (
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
    *_OWN,
    Ranked(Columns(_OWN), _TELLING),
    Ancestral(Columns(_OWN), (*_FORM, *_TELLING)),
)
