"""The model `dino`: a trained head on frozen DINOv2 features, refined on the graph."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from saltree._internal.parts import set_field, walk
from saltree.backbones import DINOv2
from saltree.cues import Cue, Dino, Shape, pool_dino
from saltree.cues.dino import ATTRIBUTE, as_dinov2
from saltree.graph import Hierarchy, Regions
from saltree.models.fusion import TreePropagation
from saltree.models.recipe import Shipped, Stage, TwoStages
from saltree.models.trained import TrainedModel

DINO = Shipped(
    Path(__file__).with_name("weights.json"),
    TwoStages(
        Stage((Dino(), Shape())),
        Stage((Shape(),), n_trees=150),
        first_share=0.75,
        n_regions=500,
        working_size=400,
        sharpness=2.0,
        fusion=TreePropagation(inclusion=0.3, stretch=False),
    ),
)


@dataclass(frozen=True, kw_only=True, repr=False)
class DinoModel(TrainedModel):
    """A trained model that first leaves DINOv2's features on the nodes, as ``dino``.

    `replace` also takes ``device``, and the name or folder of the weights as ``backbone``.

    Parameters
    ----------
    builder, cue, fusion, training, name, reinforcement : optional
        As in `TrainedModel`.
    backbone : DINOv2, optional
        What computes the features. By default, those that a graph already has are used, and
        missing ones come from ``DINOv2()``.

    Examples
    --------
    >>> import saltree
    >>> saltree.models.get_model("dino").replace(device="cpu").backbone
    DINOv2(source='facebook/dinov2-small', device='cpu')
    """

    backbone: DINOv2 | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.backbone is not None:
            set_field(self, "backbone", as_dinov2(self.backbone, None))

    def prepare(self, h: Hierarchy | Regions) -> Regions:
        regions = Regions.of(h)
        if self.backbone is not None or not all(ATTRIBUTE in data for data in regions.data):
            pool_dino(regions, backbone=self.backbone)
        return regions

    def _keywords(self) -> list[str]:
        return [*super()._keywords(), "device"]

    def _expanded(self, options: dict[str, Any]) -> dict[str, Any]:
        backbone = options.get("backbone", self.backbone)
        if self.backbone is not None and not isinstance(backbone, DINOv2 | None):
            # Another place for the weights does not change which weights the head needs.
            backbone = options["backbone"] = replace(self.backbone, source=backbone)
        if "device" in options:
            options["backbone"] = as_dinov2(backbone, options.pop("device"))
        return options


def trained_class(cue: Cue) -> type[TrainedModel]:
    """Return the class of model that gives a trained cue what it reads."""
    return DinoModel if any(isinstance(part, Dino) for part in walk(cue)) else TrainedModel
