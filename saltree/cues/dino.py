"""The node attribute ``dino``: DINOv2's features, kept on the graph."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from saltree._internal.files import PathLike
from saltree._internal.options import check_count
from saltree._internal.types import Floats
from saltree.backbones import DINOv2
from saltree.backbones.choice import DINO
from saltree.cues.backbone import shared_grid
from saltree.cues.base import Cue
from saltree.graph import Hierarchy, Regions

ATTRIBUTE = DINO


@dataclass(frozen=True)
class Dino(Cue):
    """The mean over a region of the 792 features of `saltree.backbones.DINOv2`.

    Reads the attribute ``dino`` if `pool_dino` has written it, and else the pixels.

    Examples
    --------
    >>> import saltree
    >>> saltree.cues.Dino().name
    'dino'
    """

    @property
    def factors(self) -> list[Cue]:
        return []  # too long a vector to store twice

    def compute(self, regions: Regions) -> Floats:
        if ATTRIBUTE in regions.data[0]:
            return regions[ATTRIBUTE]
        return regions.pool_coarse(shared_grid(regions, DINOv2()))


def pool_dino(
    hierarchies: Hierarchy | Regions | Iterable[Hierarchy],
    *,
    backbone: PathLike | DINOv2 | None = None,
    device: str | None = None,
    batch_size: int = 32,
) -> None:
    """Store DINOv2's features as the node attribute ``dino``, for one hierarchy or many.

    Parameters
    ----------
    hierarchies : Hierarchy, or several
        The graphs to write on.
    backbone : str, path or DINOv2, optional
        Where the weights are: a name on Hugging Face, or a folder with ``model.safetensors``.
    device : {"auto", "cpu", "cuda"}, optional
        By default, a GPU if onnxruntime can use one.
    batch_size : int
        How many pictures a GPU gets at once.

    Raises
    ------
    BackboneError
        If the extra ``deep``, the weights or the GPU is missing, or the weights are others.

    Examples
    --------
    >>> import saltree
    >>> h = saltree.bpt(saltree.demo_photo(), 10)
    >>> saltree.cues.pool_dino(h)
    >>> h.nodes[0]["dino"].shape
    (792,)
    """
    check_count("batch_size", batch_size)
    network = as_dinov2(backbone, device)
    graphs = iter([hierarchies] if isinstance(hierarchies, Hierarchy | Regions) else hierarchies)
    while batch := [Regions.of(h) for h in islice(graphs, batch_size)]:
        grids = network.batch([regions.picture.rgb for regions in batch])
        for regions, grid in zip(batch, grids, strict=True):
            regions.write(ATTRIBUTE, np.asarray(regions.pool_coarse(grid), np.float32))


def as_dinov2(backbone: PathLike | DINOv2 | None, device: str | None) -> DINOv2:
    """Read the options ``backbone=`` and ``device=``."""
    if not isinstance(backbone, DINOv2):
        backbone = DINOv2() if backbone in (None, DINO) else DINOv2(backbone)
    return backbone if device is None else replace(backbone, device=device)
