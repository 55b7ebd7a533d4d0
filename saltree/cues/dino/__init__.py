"""Frozen DINOv2 features on the nodes of a hierarchy. They need the extra `deep`."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from saltree._internal.files import PathLike
from saltree._internal.options import check_count
from saltree._internal.types import Floats
from saltree.cues.base import Cue
from saltree.cues.dino.backbone import DEFAULT_BACKBONE, patch_features
from saltree.graph import Hierarchy, Regions

ATTRIBUTE = "dino"


@dataclass(frozen=True)
class Dino(Cue):
    """The mean over a region of DINOv2's patch features: 792 numbers.

    Reads the attribute ``dino`` if `pool_dino` has written it, and else the pixels.
    """

    @property
    def factors(self) -> list[Cue]:
        return []  # too long a vector to store twice

    def compute(self, regions: Regions) -> Floats:
        if ATTRIBUTE in regions.data[0]:
            return regions[ATTRIBUTE]
        return regions.pool_coarse(
            patch_features([regions.picture.rgb], DEFAULT_BACKBONE, "auto")[0]
        )


def pool_dino(
    hierarchies: Hierarchy | Regions | Iterable[Hierarchy],
    *,
    backbone: PathLike = DEFAULT_BACKBONE,
    device: str = "auto",
    batch_size: int = 32,
) -> None:
    """Store DINOv2's features as the node attribute ``dino``, for one hierarchy or many.

    Parameters
    ----------
    backbone : str or path
        The name on Hugging Face, or a folder with its ``model.safetensors``.
    device : {"auto", "cpu", "cuda"}
        "auto" takes a GPU if onnxruntime has one.
    batch_size : int
        How many pictures a GPU gets at once.
    """
    check_count("batch_size", batch_size)
    graphs = [hierarchies] if isinstance(hierarchies, Hierarchy | Regions) else list(hierarchies)
    for start in range(0, len(graphs), batch_size):
        batch = [Regions.of(h) for h in graphs[start : start + batch_size]]
        features = patch_features([regions.picture.rgb for regions in batch], backbone, device)
        for regions, grid in zip(batch, features, strict=True):
            regions.write(ATTRIBUTE, np.asarray(regions.pool_coarse(grid), np.float32))
