"""The saliency that the decoder of the object tree gives, as a cue."""

from dataclasses import dataclass, field

from saltree._internal.files import PathLike
from saltree._internal.options import check_choice
from saltree._internal.parts import NO_OPTION
from saltree._internal.types import Floats
from saltree.backbones import Backbone
from saltree.backbones.choice import NAMED, as_backbone, name_of
from saltree.backbones.decoder import decode
from saltree.builders.object_tree import DECODER, DECODER_SALIENCY
from saltree.cues.backbone import shared_grid
from saltree.cues.base import Cue
from saltree.graph import Regions


@dataclass(frozen=True)
class DecoderSaliency(Cue):
    """The mean over a region of the saliency, in 0-1, from the network of `saltree.object_tree`.

    Reads the attribute ``decoder_saliency`` if the graph has it, and else the pixels.

    Parameters
    ----------
    backbone : {"compact", "dino"}, optional
        Whose decoder to ask. The attribute is then read only if it came from that one, which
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
            check_choice("backbone", self.backbone, NAMED)

    def compute(self, regions: Regions) -> Floats:
        backbone = as_backbone(self.backbone)
        if holds_decoder_saliency(regions, backbone if self.backbone else None):
            return regions[DECODER_SALIENCY]
        return _pooled(regions, backbone, None)


def holds_decoder_saliency(regions: Regions, backbone: Backbone | None) -> bool:
    """Tell whether the nodes have the attribute, unless it came through another backbone."""
    name = name_of(backbone)
    is_of_another = name is not None and regions.graph.graph.get(DECODER, name) != name
    return not is_of_another and all(DECODER_SALIENCY in data for data in regions.data)


def write_decoder_saliency(
    regions: Regions, seen: Regions, backbone: Backbone, decoder: PathLike | None
) -> None:
    """Leave the attribute on `regions`, from the pixels of `seen`."""
    regions.write(DECODER_SALIENCY, _pooled(seen, backbone, decoder))
    regions.graph.graph[DECODER] = name_of(backbone)


def _pooled(regions: Regions, backbone: Backbone, decoder: PathLike | None) -> Floats:
    decoded = decode(regions.picture.rgb, backbone, decoder, shared_grid(regions, backbone))
    return regions.pool(decoded.saliency, resize=True)
