"""The model `compact`: saltree's own small network, refined on the object tree."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from saltree.backbones import Compact
from saltree.builders import ObjectTree
from saltree.builders.object_tree import checked_decoder
from saltree.cues import DecoderSaliency, Shape
from saltree.cues.decoder_saliency import holds_decoder_saliency, write_decoder_saliency
from saltree.graph import Hierarchy, Regions
from saltree.models.fusion import TreePropagation
from saltree.models.recipe import Shipped, Stage, TwoStages
from saltree.models.trained import TrainedModel

COMPACT = Shipped(
    Path(__file__).with_name("weights.json"),
    TwoStages(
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
)


@dataclass(frozen=True, kw_only=True, repr=False)
class CompactModel(TrainedModel):
    """A trained model that first leaves the saliency of `Compact`'s decoder on the nodes.

    That is the attribute ``decoder_saliency``. An object tree on that backbone already has it.

    Parameters
    ----------
    builder, cue, fusion, closer_look, training, name, reinforcement, auto_exposure : optional
        As in `TrainedModel`.

    Examples
    --------
    >>> import saltree
    >>> saltree.models.get_model("compact").builder.backbone
    Compact()
    """

    def prepare(self, h: Hierarchy | Regions) -> Regions:
        regions = super().prepare(h)
        if not holds_decoder_saliency(regions, Compact()):
            decoder = checked_decoder(self.builder, Compact)
            write_decoder_saliency(regions, self._seen(regions), Compact(), decoder)
        return regions
