"""Cues that read what a network says of each region."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

import numpy as np

from saltree._internal.files import PathLike
from saltree._internal.options import check_choice, check_count, check_share
from saltree._internal.parts import NO_OPTION, set_field
from saltree._internal.types import Floats
from saltree.backbones import DINOv2, Network
from saltree.backbones.network import DEFAULT_NETWORK, NETWORKS, Backbone, feature_grid
from saltree.builders.object_tree import note_source
from saltree.cues.base import Cue, scalar
from saltree.cues.features.relatives import Ancestral
from saltree.cues.needs import with_needs
from saltree.cues.transforms import Transform
from saltree.errors import CueError, OptionError
from saltree.graph import Hierarchy, Regions
from saltree.graph.schema import DECODER_SALIENCY, EMBEDDING


@dataclass(frozen=True)
class BackboneFeatures(Cue):
    """The mean over each region of a backbone's features. Reads the pixels.

    The grid is stretched over the picture bilinearly. The backbone runs once for each read of the
    graph, wherever you have put it, so it can use your GPU.

    Parameters
    ----------
    backbone : callable
        A function from the picture at its working size, H x W x 3 in uint8, to an array or tensor
        of rows x columns x features. `saltree.backbones.DINOv2` is one.

    Examples
    --------
    >>> import saltree
    >>> def every_tenth_pixel(rgb):
    ...     return rgb[5::10, 5::10] / 255
    >>> h = saltree.bpt(saltree.demo_photo(), 10)
    >>> saltree.score(h, saltree.cues.BackboneFeatures(every_tenth_pixel), "features").shape
    (19, 3)
    """

    backbone: Backbone

    def __post_init__(self) -> None:
        if not callable(self.backbone) or isinstance(self.backbone, type):
            raise CueError(f"a backbone is a function of a picture; got {self.backbone!r:.60}")

    @property
    def factors(self) -> list[Cue]:
        return []  # too long a vector to store twice

    def compute(self, regions: Regions) -> Floats:
        return regions.pool_coarse(feature_grid(self.backbone, regions.picture.rgb))


@dataclass(frozen=True)
class Dino(Cue):
    """The mean over a region of the 792 features of `saltree.backbones.DINOv2`.

    Reads the attribute ``dino`` if the graph has it, and else the pixels.

    Examples
    --------
    >>> import saltree
    >>> saltree.cues.Dino().needs
    {'dino': 'dino'}
    """

    @property
    def needs(self) -> Mapping[str, str | None]:
        return {DINOv2.name: "dino"}

    @property
    def factors(self) -> list[Cue]:
        return []  # too long a vector to store twice

    def compute(self, regions: Regions) -> Floats:
        return regions[DINOv2.name]


@dataclass(frozen=True)
class DecoderSaliency(Cue):
    """The mean over a region of a network's own saliency, in 0-1.

    Reads the attribute ``decoder_saliency`` if the graph has it, and else the pixels.

    Parameters
    ----------
    backbone : {"compact2", "compact", "dino"}, optional
        The network to ask. The attribute is then read only if it came from that one, which
        ``h.graph["decoder"]`` tells. By default any will do, and "compact" reads the pixels.

    Examples
    --------
    >>> import saltree
    >>> saltree.cues.DecoderSaliency().name
    'decoder_saliency'
    """

    backbone: str | None = field(default=None, metadata=NO_OPTION)

    def __post_init__(self) -> None:
        if self.backbone is not None:
            check_choice("backbone", self.backbone, NETWORKS)

    @property
    def needs(self) -> Mapping[str, str | None]:
        return {DECODER_SALIENCY: self.backbone}

    def compute(self, regions: Regions) -> Floats:
        return regions[DECODER_SALIENCY]


@dataclass(frozen=True)
class WithDecoder(Transform):
    """The first score of `dino`: the decoder's saliency, mixed with a head's score of a part.

    That part is the smallest ancestor that covers a hundredth of the picture. The head's `share`
    is chosen and not fitted, since the decoder has seen the images that it would be fitted on.
    """

    share: float = 0.45
    decoder: DecoderSaliency = field(default=DecoderSaliency("dino"), metadata=NO_OPTION)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_share("share", self.share)

    @property
    def name(self) -> str:
        return self.source.name

    def compute(self, regions: Regions) -> Floats:
        of_part = scalar(Ancestral(self.source, shares=(0.01,)), regions)
        return (1 - self.share) * self.decoder(regions) + self.share * of_part


@dataclass(frozen=True)
class Needs(Transform):
    """A cue that reads a network's attribute from the nodes, and says so.

    Parameters
    ----------
    cue : cue, function or attribute name
        What gives the values.
    attribute : {"decoder_saliency", "embedding", "compact", "dino"}
        What it reads. It then finds that on the nodes, whichever builder made them.
    network : {"compact2", "compact", "dino"}, optional
        The network that gives it. By default it is "compact2", or "dino" for ``dino``.

    Examples
    --------
    >>> import saltree
    >>> sure = saltree.cues.Needs(lambda r: r["decoder_saliency"] > 0.9, "decoder_saliency")
    >>> float(saltree.saliency(saltree.bpt(saltree.demo_photo()), sure).max())
    1.0
    """

    attribute: str = field(default=DECODER_SALIENCY, metadata=NO_OPTION)
    network: str = field(default="", metadata=NO_OPTION)

    def __post_init__(self) -> None:
        super().__post_init__()
        usual = self.attribute if self.attribute == DINOv2.name else DEFAULT_NETWORK
        set_field(self, "network", self.network or usual)
        check_choice("network", self.network, NETWORKS)
        given = DECODER_SALIENCY, EMBEDDING, NETWORKS[self.network].name
        check_choice(f"an attribute of the network {self.network}", self.attribute, given)

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def needs(self) -> Mapping[str, str | None]:
        return {self.attribute: self.network}

    @cached_property
    def factors(self) -> list[Cue]:
        distinct = {id(each): each for each in self.source.factors}.values()
        return [self if each is self.source else replace(self, cue=each) for each in distinct]

    def columns(self, regions: Regions) -> list[str]:
        return self.source.columns(with_needs(regions, self.needs))

    def compute(self, regions: Regions) -> Floats:
        return self.source(regions)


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
    network = Network(backbone or "dino")
    if not isinstance(network.backbone, DINOv2):
        raise OptionError(f"backbone= says where DINOv2's weights are; got {backbone!r:.60}")
    dinov2 = replace(network.backbone, device=device or network.backbone.device)
    graphs = iter([hierarchies] if isinstance(hierarchies, Hierarchy | Regions) else hierarchies)
    while batch := [Regions.of(h) for h in islice(graphs, batch_size)]:
        grids = dinov2.batch([regions.picture.rgb for regions in batch])
        for regions, grid in zip(batch, grids, strict=True):
            regions.write(DINOv2.name, np.asarray(regions.pool_coarse(grid), np.float32))
            note_source(regions.graph, DINOv2.name, network)
