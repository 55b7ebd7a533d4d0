"""Models whose node scores come from a trained classifier."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from saltree._internal.options import check_number
from saltree._internal.types import Floats
from saltree.cues import Cue, score
from saltree.errors import CueError
from saltree.graph import Hierarchy, Regions
from saltree.graph.painting import working_map
from saltree.models.classifiers import Stored, log_odds
from saltree.models.fusion import SALIENCY, fuse, map_painting, write_saliency
from saltree.models.kong import REINFORCEMENT


@dataclass(frozen=True, eq=False)
class Learned(Cue):
    """The probability that a region belongs to an object, by a classifier of its features.

    `sharpness` multiplies the log odds.
    """

    features: Cue
    classifier: Any = field(repr=False)
    sharpness: float = 1.0

    @property
    def factors(self) -> list[Cue]:
        return self.features.factors

    def compute(self, regions: Regions) -> Floats:
        table = self.features(regions).reshape(len(regions), -1)
        if isinstance(self.classifier, Stored) and self.classifier.n_features != table.shape[1]:
            raise CueError(
                f"the classifier takes {self.classifier.n_features} features, "
                f"but the cues give {table.shape[1]}"
            )
        planes = regions.picture.planes
        if (planes == planes[:, :1, :1]).all():  # position alone makes nothing stand out
            return np.zeros(len(regions))
        odds = self.sharpness * log_odds(self.classifier, table)
        return np.asarray(0.5 + 0.5 * np.tanh(odds / 2))


@dataclass(frozen=True, eq=False, repr=False)
class NodeModel:
    """A trained model, as `saltree.train` and `saltree.load_model` return it.

    Pass it as the `model` of `saltree.saliency`, or call it on a hierarchy. It writes
    ``probability``, its factors and ``saliency`` on the nodes.

    Attributes
    ----------
    cue : Learned
        The features and the classifier. It combines with other cues like any cue.
    hierarchy, hierarchy_options
        The builder that it was trained with, which is also its default.
    fusion_options : mapping
        The options of `saltree.fuse` that join the probabilities.
    reinforcement : float or None
        The `sigma2` of `reinforce`. None leaves that step out.
    training : mapping
        The number of images that it was trained on, and its validation scores.
    """

    cue: Learned
    hierarchy: Any
    hierarchy_options: Mapping[str, Any] = field(default_factory=dict)
    fusion_options: Mapping[str, Any] = field(default_factory=dict)
    reinforcement: float | None = None
    training: Mapping[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        cues = ", ".join(dict.fromkeys(factor.name for factor in self.cue.factors))
        return f"<{type(self).__name__}: {type(self.cue.classifier).__name__} of {cues}>"

    def __call__(self, h: Hierarchy | Regions, *, fusion: str | None = None) -> Hierarchy:
        regions = Regions.of(h)
        score(regions, self.cue, "probability", factors=True)
        options = dict(self.fusion_options)
        if fusion not in (None, options.get("fusion")):
            options = {"fusion": fusion, "stretch": options.get("stretch", True)}
        fuse(regions, "probability", **options)
        if self.reinforcement is not None:
            reinforce(regions, self.reinforcement)
        scored: Hierarchy = regions.graph
        return scored


def reinforce(h: Hierarchy | Regions, sigma2: float = REINFORCEMENT) -> None:
    """Weaken ``saliency`` with distance from the saliency-weighted center (Kong, section 2.4.2).

    Each node is multiplied by its pixels' mean of exp(-r^2 / sigma2), in an image that spans 0-1.
    That factor stays as ``reinforcement``, and the map is scaled to 0-1 again.
    """
    check_number("sigma2", sigma2)
    regions = Regions.of(h)
    fused = working_map(regions, regions[SALIENCY], map_painting(regions.structure)).clip(0)
    falloffs = []
    for mass in (fused.sum(axis=1, dtype=float), fused.sum(axis=0, dtype=float)):
        place = (np.arange(len(mass)) + 0.5) / len(mass)
        center = (place * mass).sum() / mass.sum() if mass.any() else 0.5
        falloffs.append(np.exp(-((place - center) ** 2) / sigma2))
    gain = regions.pool(np.outer(*falloffs))
    regions.write("reinforcement", gain)
    write_saliency(regions, regions[SALIENCY], times="reinforcement")
