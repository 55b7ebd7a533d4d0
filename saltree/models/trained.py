"""Models whose node scores are probabilities."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from saltree._internal.options import check_flag, check_number
from saltree._internal.parts import set_field, with_options
from saltree._internal.types import Floats
from saltree.cues import Cue
from saltree.cues.transforms import Transform
from saltree.errors import OptionError
from saltree.graph import Regions
from saltree.graph.operations.expose import exposed
from saltree.graph.operations.paint import map_painting, working_map
from saltree.graph.schema import SALIENCY
from saltree.models.base import Model
from saltree.models.learned_fusion import has_shipped_networks
from saltree.models.scoring import stretch_saliency


@dataclass(frozen=True, kw_only=True, repr=False)
class TrainedModel(Model):
    """A model as `saltree.train` returns it. It writes ``probability`` and ``saliency``.

    Parameters
    ----------
    builder, cue, fusion, closer_look, training, name : optional
        As in `Model`. The cue is a `Learned` one, and the builder is that of its training. If
        its ``layer_weights`` are not set, they become 0.
    reinforcement : float, optional
        After the fusion, multiply each node by its pixels' mean of exp(-r^2 / reinforcement), and
        stretch the map. Here r is the distance from the saliency-weighted center, in an image that
        spans 0-1. The factor stays on the nodes as ``reinforcement``.
    auto_exposure : bool
        Stretch each picture's levels to the full range, so that exposure and bit depth do not
        matter. This sets the builder's option of the same name. Of a graph that was built without
        it, the cue scores a stretched copy. It is off in model files of format 1.

    References
    ----------
    D. Kong, L. Duan, P. Wu and W. Yang, "Salient region detection via feature combination and
    discriminative classifier", 2015, section 2.4.2.

    Examples
    --------
    >>> import saltree
    >>> model = saltree.models.get_model("logistic")
    >>> model.reinforcement, model.training["images"]
    (0.4, 1800)
    """

    attribute = "probability"
    _is_trained = True

    reinforcement: float | None = None
    auto_exposure: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if has_shipped_networks(self.fusion):
            raise OptionError(
                'the fusion "learned" is fitted to the scores of soh and hp; fit one to this model '
                "with saltree.train_fusion"
            )
        # Training states the weights of its layers, so a model that states none has seen none.
        if getattr(self.builder, "layer_weights", 0) is None:
            set_field(self, "builder", with_options(self.builder, {"layer_weights": 0}))
        check_flag("auto_exposure", self.auto_exposure)
        set_field(
            self, "builder", with_options(self.builder, {"auto_exposure": self.auto_exposure})
        )
        if self.reinforcement is not None:
            check_number("reinforcement", self.reinforcement)

    def building_options(self, options: Mapping[str, Any]) -> list[str]:
        # The model hands this to the builder itself, and it serves built graphs too.
        return [name for name in super().building_options(options) if name != "auto_exposure"]

    def _seen(self, regions: Regions) -> Regions:
        """Return the regions with the pixels that the model's cue and networks are to see."""
        return exposed(regions) if self.auto_exposure else regions

    def _scores(self) -> Cue:
        return _WellExposed(self.cue) if self.auto_exposure else self.cue

    def _fuse(self, regions: Regions) -> None:
        super()._fuse(regions)
        if self.reinforcement is not None:
            _reinforce(regions, self.reinforcement)


@dataclass(frozen=True)
class _WellExposed(Transform):
    """A cue and its factors, on a graph's pixels with their levels stretched."""

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def factors(self) -> list[Cue]:
        return list(map(_WellExposed, {id(each): each for each in self.source.factors}.values()))

    def compute(self, regions: Regions) -> Floats:
        return self.source(exposed(regions))


def _reinforce(regions: Regions, sigma2: float) -> None:
    fused = working_map(regions, regions[SALIENCY], map_painting(regions.structure)).clip(0)
    falloffs = []
    for mass in (fused.sum(axis=1, dtype=float), fused.sum(axis=0, dtype=float)):
        place = (np.arange(len(mass)) + 0.5) / len(mass)
        center = (place * mass).sum() / mass.sum() if mass.any() else 0.5
        falloffs.append(np.exp(-((place - center) ** 2) / sigma2))
    regions.write("reinforcement", regions.pool(np.outer(*falloffs)))
    stretch_saliency(regions, times="reinforcement")
