"""Features from an earlier score of the other regions."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from saltree._internal.options import check_flag
from saltree._internal.parts import NO_OPTION
from saltree._internal.types import Array, Floats
from saltree.cues.base import Cue, scalar
from saltree.cues.features.base import Features
from saltree.cues.features.references import (
    EPSILON,
    ReferenceGraph,
    References,
    floored_exp,
    weighted_mean,
)
from saltree.cues.features.relatives import ancestors_of_size
from saltree.cues.transforms import Transform
from saltree.graph import Regions

_ANCESTOR_SHARES = (0.02, 0.08, 0.2)
_NEAR_RADII = (0.06, 0.12, 0.3)
_LIKE_RADII = (0.12, 1.0)
_LEAST_OBJECT_VARIANCE = 1e-4
_CONTOUR_SCALE, _GEODESIC_SCALE = 8, 12
_OBJECT_SHARE_OF_BEST, _MOST_GROUND_SCORE = 0.8, 0.1
_FARTHEST = 500

_NAMES = (
    "own", "inside", "path", "parent", "parent_inside",
    "ancestor_0.02", "inside_0.02", "ancestor_0.08", "inside_0.08",
    "ancestor_0.2", "inside_0.2",
    "near_0.06", "near_0.12", "near_0.3",
    "like_mean_0.12", "like_mean_1", "like_color_0.12", "like_color_1",
    "like_texture_0.12", "like_texture_1",
    "color_odds", "texture_odds",
    "object_y", "object_x", "object_distance",
    "rank", "of_best", "best", "total", "certainty",
    "neighbors", "open_neighbors", "best_neighbor", "worst_neighbor", "above", "below", "walk",
    "joined_color", "color_to_object", "color_to_ground",
    "joined_contour", "contour_to_object", "contour_to_ground",
)  # fmt: skip
_QUICK_NAMES = tuple(name for name in _NAMES[: _NAMES.index("neighbors")] if "texture" not in name)


@dataclass(frozen=True)
class Context(Features, Transform):
    """What a first score says around a region, for a second stage to learn from.

    Needs a merge tree. Reads the adjacency edges, ``area``, ``centroid``, ``bbox``, ``lab`` and the
    pixels.

    Parameters
    ----------
    cue : cue, function or attribute name
        The first score s, one number in 0-1 for each region.
    quick : bool
        Leave out the features of texture, and those from ``neighbors`` on, which cost the most.

    Notes
    -----
    The references are the leaves, or the cut of 200 regions if there are more. The mass of one is
    its s times its share of the image. Places are in an image that spans 0-1, and r is the distance
    between two centroids.

    ``own``, ``parent``
        The s of the region, and of its parent. The root is its own parent.
    ``inside``, ``parent_inside``
        The mean of s by area over the references that the region overlaps, and that its parent
        does.
    ``path``
        The mean of s over the region and its ancestors.
    ``ancestor_0.02``, ``ancestor_0.08``, ``ancestor_0.2``
        The s of the smallest region, at or above this one, that covers that share of the image.
    ``inside_0.02``, ``inside_0.08``, ``inside_0.2``
        The ``inside`` of that region.
    ``near_0.06``, ``near_0.12``, ``near_0.3``
        The mean of the references' s, weighted by area times exp(-r^2 / radius^2) for that radius.
    ``like_mean_0.12``, ``like_color_0.12``, ``like_texture_0.12``
        The same at the radius 0.12, also weighted by the square of that likeness of `ColorSpread`.
    ``like_mean_1``, ``like_color_1``, ``like_texture_1``
        The same at the radius 1.
    ``color_odds``, ``texture_odds``
        The mean over the region's pixels of the mean s of all pixels in their bin of that histogram
        of `Appearance`. A pixel has the s of its reference.
    ``object_y``, ``object_x``, ``object_distance``
        The centroid's offset from the center of mass, over sqrt(the mass's variance + 0.0001) on
        each axis: downward, sideways without its sign, and in all.
    ``rank``
        The share of the image whose references have a lower s.
    ``best``, ``of_best``
        The highest s of a reference, and the region's s over that.
    ``total``, ``certainty``
        The sum of the masses, and the mean of the references' s weighted by mass.

    The others are measured on the references, and reach other regions as ``inside`` does.
    `BoundaryConnectivity` defines a boundary's length l and gradient g, the random walk, and the
    geodesic distances D of color and of contour.

    ``neighbors``, ``open_neighbors``
        The mean s of the adjacent references, weighted by l, and by l exp(-g / 8).
    ``best_neighbor``, ``worst_neighbor``
        Their highest s, and their lowest.
    ``above``, ``below``
        Like ``neighbors``, for those whose centroid is not lower, and for the others. It is 0 if
        there are none.
    ``walk``
        The expected s where the random walk stops.
    ``joined_color``, ``joined_contour``
        The mean s of all references, weighted by area times exp(-D / 12).
    ``color_to_object``, ``contour_to_object``
        The least D to another reference with an s of 0.8 ``best`` or more, and at most 500.
    ``color_to_ground``, ``contour_to_ground``
        The same to one with an s of 0.1 or less.

    Examples
    --------
    >>> import saltree
    >>> from saltree.cues import CenterPrior, Context
    >>> saltree.score(saltree.bpt(saltree.demo_photo(), 10), Context(CenterPrior())).shape
    (19, 43)
    """

    quick: bool = field(default=False, metadata=NO_OPTION)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_flag("quick", self.quick)

    @property
    def names(self) -> tuple[str, ...]:
        return _QUICK_NAMES if self.quick else _NAMES

    @property
    def factors(self) -> list[Cue]:
        return [self.source]

    def measure(self, regions: Regions) -> dict[str, Array]:
        references, score = References.of(regions), scalar(self.source, regions)
        known = score[references.rows]
        table = (
            _of_ancestors(references, score)
            | _of_surround(references, known, self.quick)
            | _of_object(references, score, self.quick)
        )
        if self.quick:
            return table
        return table | references.lift(_of_neighbors_and_paths(ReferenceGraph.of(regions), known))


def _of_ancestors(references: References, score: Floats) -> dict[str, Array]:
    regions, inside = references.regions, references.cut.lift(score[references.rows])
    table = {"own": score, "inside": inside, "path": regions.over_ancestors(score, "mean")}
    table |= {"parent": score[regions.parent], "parent_inside": inside[regions.parent]}
    for share in _ANCESTOR_SHARES:
        above = ancestors_of_size(regions, share)
        table |= {f"ancestor_{share:g}": score[above], f"inside_{share:g}": inside[above]}
    return table


def _of_surround(references: References, known: Floats, quick: bool) -> dict[str, Array]:
    table = {}
    for radius in _NEAR_RADII:
        table[f"near_{radius:g}"] = weighted_mean(references.nearness(radius), known)
    for name, likeness in (references.color_likeness if quick else references.likeness).items():
        squared = likeness**2
        for radius in _LIKE_RADII:
            weights = squared * references.nearness(radius)
            table[f"like_{name}_{radius:g}"] = weighted_mean(weights, known)
    return table


def _of_object(references: References, score: Floats, quick: bool) -> dict[str, Array]:
    known = score[references.rows]
    mass = known * references.area + EPSILON
    table = {}
    kinds = {"color": references.colors} | ({} if quick else {"texture": references.textures})
    for name, histograms in kinds.items():
        own = histograms[references.rows]
        table[f"{name}_odds"] = histograms @ (mass @ own / (references.area @ own + EPSILON))
    center = mass @ references.position / mass.sum()
    variance = mass @ np.square(references.position - center) / mass.sum()
    y, x = ((references.regions.position - center) / np.sqrt(variance + _LEAST_OBJECT_VARIANCE)).T
    return table | {
        "object_y": y,
        "object_x": np.abs(x),
        "object_distance": np.hypot(y, x),
        "rank": references.rank(score),
        "of_best": score / (known.max() + EPSILON),
        "best": known.max(),
        "total": mass.sum(),
        "certainty": mass @ known / mass.sum(),
    }


def _of_neighbors_and_paths(graph: ReferenceGraph, known: Floats) -> dict[str, Array]:
    references, length, touching = graph.references, graph.length, graph.length > 0
    lower = references.position[:, 0] > references.position[:, :1]
    table = {
        "neighbors": weighted_mean(length, known),
        "open_neighbors": weighted_mean(length * np.exp(-graph.contour / _CONTOUR_SCALE), known),
        "best_neighbor": (touching * known).max(axis=1),
        "worst_neighbor": np.where(touching, known, 1).min(axis=1),
        "above": weighted_mean(length * ~lower, known),
        "below": weighted_mean(length * lower, known),
        "walk": graph.walk_ends @ known,
    }
    sure = {
        "object": known >= _OBJECT_SHARE_OF_BEST * known.max(),
        "ground": known <= _MOST_GROUND_SCORE,
    }
    for name, distance in graph.geodesics.items():
        joined = floored_exp(distance / -_GEODESIC_SCALE) * references.area
        table[f"joined_{name}"] = weighted_mean(joined, known)
        to_others = np.where(np.eye(len(known), dtype=bool), _FARTHEST, distance)
        for side, chosen in sure.items():
            table[f"{name}_to_{side}"] = to_others[:, chosen].min(axis=1, initial=_FARTHEST)
    return table
