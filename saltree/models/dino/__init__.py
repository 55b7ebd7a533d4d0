"""The model `dino`: the decoder's saliency and a head on DINOv2, refined on the object tree."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from saltree._internal.parts import set_field, walk
from saltree.backbones import DINOv2
from saltree.backbones.dinov2 import weights_digest
from saltree.builders import ObjectTree
from saltree.builders.object_tree import checked_decoder
from saltree.cues import DecoderSaliency, Dino, Shape
from saltree.cues.backbone import shared_grid
from saltree.cues.decoder_saliency import holds_decoder_saliency, write_decoder_saliency
from saltree.cues.dino import ATTRIBUTE, as_dinov2
from saltree.graph import Hierarchy, Regions
from saltree.graph.schema import BUILDER
from saltree.models.dino.blend import WithDecoder
from saltree.models.fusion import TreePropagation
from saltree.models.recipe import Shipped, Stage, TwoStages
from saltree.models.trained import TrainedModel

DINO = Shipped(
    Path(__file__).with_name("weights.json"),
    TwoStages(
        Stage((Dino(), Shape())),
        Stage((Shape(),), n_trees=150),
        first_share=0.75,
        builder=ObjectTree(backbone=DINOv2()),
        sharpness=2.0,
        fusion=TreePropagation(inclusion=0.3, stretch=False),
        first_score=WithDecoder,
        staged_every=4,
    ),
)


@dataclass(frozen=True, kw_only=True, repr=False)
class DinoModel(TrainedModel):
    """A trained model that first leaves DINOv2's features on the nodes, as ``dino``.

    If its cue reads ``decoder_saliency``, it leaves that too, from the same run of the backbone.
    `replace` also takes ``device``, and the name or folder of the weights as ``backbone``.

    Parameters
    ----------
    builder, cue, fusion, closer_look, training, name, reinforcement, auto_exposure : optional
        As in `TrainedModel`.
    backbone : DINOv2, optional
        What computes the features. By default, those that a graph already has are used, and
        missing ones come from ``DINOv2()``. An object tree on DINOv2 is built with it too.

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
            if isinstance(self.builder, ObjectTree) and isinstance(self.builder.backbone, DINOv2):
                set_field(self, "builder", replace(self.builder, backbone=self.backbone))

    def prepare(self, h: Hierarchy | Regions) -> Regions:
        regions = Regions.of(h)
        backbone = self.backbone or DINOv2()
        may_reuse = self.backbone is None or _was_built_with(regions, backbone)

        if not (may_reuse and all(ATTRIBUTE in data for data in regions.data)):
            features = regions.pool_coarse(shared_grid(self._seen(regions), backbone))
            regions.write(ATTRIBUTE, np.asarray(features, np.float32))
        reads_saliency = any(isinstance(p, DecoderSaliency | WithDecoder) for p in walk(self.cue))
        if reads_saliency and not (may_reuse and holds_decoder_saliency(regions, backbone)):
            decoder = checked_decoder(self.builder, DINOv2)
            write_decoder_saliency(regions, self._seen(regions), backbone, decoder)
        return regions

    def building_options(self, options: Mapping[str, Any]) -> list[str]:
        # The model hands its backbone to the builder itself, and it serves built graphs too.
        return [name for name in super().building_options(options) if name != "backbone"]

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


def _was_built_with(regions: Regions, backbone: DINOv2) -> bool:
    """Tell whether an object tree's features came from the weights that this backbone finds."""
    record = regions.graph.graph.get(BUILDER, {})  # it has one only with the published weights
    is_object_tree = record.get("backbone") == ATTRIBUTE
    return is_object_tree and weights_digest(replace(backbone, digest=None)) == DINOv2.digest
