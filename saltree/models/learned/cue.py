"""The cue whose scores come from a trained classifier."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import zip_longest
from typing import Any

import numpy as np

from saltree._internal.numerics import logistic
from saltree._internal.options import check_count, check_number
from saltree._internal.parts import NO_OPTION, walk
from saltree._internal.types import Bytes, Floats
from saltree.cues import BackboneFeatures, Cue, Dino
from saltree.cues.base import scalar
from saltree.cues.features.references import EPSILON, References
from saltree.cues.layer import may_read_layers
from saltree.cues.transforms import Transform
from saltree.errors import CueError
from saltree.graph import Regions
from saltree.graph.operations.resample import at_working_size
from saltree.image.grid import DEFAULT_WORKING_SIZE
from saltree.models.learned.classifiers import Stored, log_odds

_OTHER_UNITS = 8
#: A revision counts in full up to the first entropy of the colors, and not from the second on.
FEW_COLORS, MANY_COLORS = 1.6, 2.2


@dataclass(frozen=True, repr=False)
class Learned(Cue):
    """The probability that a region belongs to an object, by a classifier of its features.

    It is 1 / (1 + exp(-sharpness * z)) for the classifier's log odds z, and 0 throughout a picture
    of one color, unless the features read its layers.

    Parameters
    ----------
    features : Cue
        What the classifier reads.
    classifier : fitted classifier
        Any of scikit-learn's, or one from a model file.
    sharpness : float
        Above 1, it moves the probabilities toward 0 and 1.
    feature_names : tuple of str, optional
        The columns that the classifier was fitted on. Features with other columns are refused.
    trained_size : int, optional
        The working size in training. Gradients and outlines depend on the size, so the features of
        a graph that keeps many more pixels are measured at this one.
    feature_ranges : tuple of (low, high), optional
        What each column spanned in training. A picture with layers is refused if a column lies so
        far outside its range that it must be in other units.
    revision : Learned, optional
        What decides in a picture of few colors, such as a drawing. Its classifier reads z, and then
        its own features. Its share falls from 1 to 0 as the entropy of the picture's colors, which
        is the root's ``pixel_rarity`` in `saltree.cues.ColorSpread`, goes from 1.6 to 2.2.

    Examples
    --------
    >>> import saltree
    >>> cue = saltree.models.get_model("boosted").cue
    >>> len(cue.feature_names), cue.sharpness
    (216, 2.5)
    """

    features: Cue = field(metadata=NO_OPTION)
    classifier: Any = field(metadata=NO_OPTION)
    sharpness: float = 1.0
    feature_names: tuple[str, ...] | None = field(default=None, metadata=NO_OPTION)
    trained_size: int | None = field(default=None, metadata=NO_OPTION)
    feature_ranges: tuple[tuple[float, float], ...] | None = None
    revision: Learned | None = field(default=None, metadata=NO_OPTION)

    def __post_init__(self) -> None:
        if not isinstance(self.features, Cue):
            raise CueError(f"the features must be a cue; got {self.features!r:.60}")
        if not isinstance(self.revision, Learned | None):
            raise CueError(f"a revision must be a Learned cue; got {self.revision!r:.60}")
        check_number("sharpness", self.sharpness)
        if self.trained_size is not None:
            check_count("trained_size", self.trained_size)

    def __repr__(self) -> str:
        networks = (
            each for each in walk(self.features) if isinstance(each, BackboneFeatures | Dino)
        )
        names = ", ".join(dict.fromkeys(each.name for each in (*self.features.factors, *networks)))
        classifier = type(self.classifier).__name__
        return (
            f"Learned(<{classifier} of {names or self.features.name}>, sharpness={self.sharpness})"
        )

    @cached_property
    def factors(self) -> list[Cue]:
        distinct = {id(each): each for each in self.features.factors}.values()
        return [OnCopy(each, partial(_as_trained, size=self.trained_size)) for each in distinct]

    def compute(self, regions: Regions) -> Floats:
        return self._chances(regions)

    def _chances(self, regions: Regions, earlier_odds: Floats | None = None) -> Floats:
        regions = _as_trained(regions, self.trained_size)
        table = self.features(regions).reshape(len(regions), -1)
        if earlier_odds is not None:
            table = np.column_stack([earlier_odds, table])
        self._check_columns(regions, table.shape[1])
        sees_more = bool(regions.picture.layers) and may_read_layers(self.features)
        if not sees_more and _is_plain(regions.picture.rgb):  # position alone shows nothing
            return np.zeros(len(regions))
        if sees_more and self.feature_ranges is not None:
            self._check_units(regions, table)
        odds = log_odds(self.classifier, table)
        chances = logistic(self.sharpness * odds)
        if self.revision is not None and (share := _fewness_of_colors(regions)):
            chances += share * (self.revision._chances(regions, odds) - chances)
        return chances

    def _check_columns(self, regions: Regions, count: int) -> None:
        if isinstance(self.classifier, Stored) and self.classifier.n_features != count:
            raise CueError(
                f"the classifier takes {self.classifier.n_features} features, "
                f"but the cues give {count}"
            )
        if self.feature_names is not None:
            check_columns(self.feature_names, self.features.columns(regions))

    def _check_units(self, regions: Regions, table: Floats) -> None:
        low, high = np.array(self.feature_ranges).T
        sizes, reach = np.abs(table), np.maximum(-low, high)
        top = sizes.max(axis=0)
        is_tiny = (top > 0) & (top < low) & (_OTHER_UNITS * top < high)
        is_huge = (reach > 0) & (sizes.mean(axis=0) > _OTHER_UNITS * reach)
        for k in np.flatnonzero(is_tiny | is_huge)[:1]:
            raise CueError(
                f"{self.features.columns(regions)[k]!r} spans {table[:, k].min():.4g} to "
                f"{table[:, k].max():.4g} here, but {low[k]:.4g} to {high[k]:.4g} in training; "
                "give the layers in the units of training, or pass feature_ranges=None"
            )


def _fewness_of_colors(regions: Regions) -> float:
    shares = References.of(regions).colors[-1]
    entropy = -shares @ np.log(shares + EPSILON)
    return float(np.interp(entropy, (FEW_COLORS, MANY_COLORS), (1, 0)))


def _is_plain(rgb: Bytes) -> bool:
    """Tell whether a picture is one color or an even slope, to within rounding."""
    down, across = (np.linspace([1, 0], [0, 1], size, dtype=np.float32) for size in rgb.shape[:2])
    sides = across @ rgb[[0, -1]][:, [0, -1]]
    # Nearly every picture is told by its first row.
    rows = zip(rgb, down, strict=True)
    return all(np.abs(row - np.tensordot(shares, sides, 1)).max() < 1.5 for row, shares in rows)


def check_columns(trained: Any, found: Any) -> None:
    for place, (old, new) in enumerate(zip_longest(trained, found)):
        if old != new:
            raise CueError(
                f"the model was trained with {old!r} in column {place}, not with {new!r}"
            )


def _as_trained(regions: Regions, size: int | None) -> Regions:
    height, width = regions.picture.grid.working_shape
    # Up to the builders' default size, the features stay close enough to those of training.
    if size is None or height * width <= max(size, DEFAULT_WORKING_SIZE) ** 2:
        return regions
    return regions.cached((at_working_size, size), lambda: at_working_size(regions, size))


def holds_learned(part: Any) -> bool:
    return any(isinstance(each, Learned) for each in walk(part))


@dataclass(frozen=True)
class OnCopy(Transform):
    """A cue and its factors on a copy of the graph, whose pixels are those that they should see."""

    copy: Callable[[Regions], Regions]

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def factors(self) -> list[Cue]:
        distinct = {id(each): each for each in self.source.factors}.values()
        return [OnCopy(each, self.copy) for each in distinct]

    def compute(self, regions: Regions) -> Floats:
        return self.source(self.copy(regions))


@dataclass(frozen=True)
class LogOdds(Transform):
    """log(p / (1 - p)) of a cue p in 0-1, for a head that is fitted on top of it."""

    @property
    def factors(self) -> list[Cue]:
        return [self.source]

    def compute(self, regions: Regions) -> Floats:
        probability = scalar(self.source, regions).clip(1e-9, 1 - 1e-9)
        return np.asarray(np.log(probability / (1 - probability)))
