"""The model `dino`: a trained head on frozen DINOv2 features, refined on the graph."""

from saltree._internal.files import PathLike
from saltree.cues.dino import ATTRIBUTE, pool_dino
from saltree.cues.dino.backbone import DEFAULT_BACKBONE
from saltree.graph import Hierarchy, Regions
from saltree.models.learned import NodeModel


class DinoModel(NodeModel):
    """A trained model that first leaves the pooled features on the nodes, unless they are there.

    `backbone` and `device` are those of `saltree.cues.pool_dino`.
    """

    def __call__(
        self,
        h: Hierarchy | Regions,
        *,
        fusion: str | None = None,
        backbone: PathLike = DEFAULT_BACKBONE,
        device: str = "auto",
    ) -> Hierarchy:
        regions = Regions.of(h)
        if not all(ATTRIBUTE in data for data in regions.data):
            pool_dino(regions, backbone=backbone, device=device)
        return super().__call__(regions, fusion=fusion)
