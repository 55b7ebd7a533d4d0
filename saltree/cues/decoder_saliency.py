"""The saliency that the decoder of the object tree gives, as a cue."""

from dataclasses import dataclass

from saltree._internal.files import PathLike
from saltree._internal.types import Floats
from saltree.backbones import DINOv2
from saltree.backbones.decoder import decode
from saltree.builders.object_tree import DECODER_SALIENCY
from saltree.cues.base import Cue
from saltree.cues.dino import dinov2_grid
from saltree.graph import Regions


@dataclass(frozen=True)
class DecoderSaliency(Cue):
    """The mean over a region of the saliency, in 0-1, from the network of `saltree.object_tree`.

    Reads the attribute ``decoder_saliency`` if that builder has written it, and else the pixels.

    Examples
    --------
    >>> import saltree
    >>> saltree.cues.DecoderSaliency().name
    'decoder_saliency'
    """

    def compute(self, regions: Regions) -> Floats:
        if DECODER_SALIENCY in regions.data[0]:
            return regions[DECODER_SALIENCY]
        return decoder_saliency(regions, DINOv2())


def decoder_saliency(regions: Regions, backbone: DINOv2, decoder: PathLike | None = None) -> Floats:
    """Run the decoder on the picture, and pool its saliency."""
    decoded = decode(regions.picture.rgb, backbone, decoder, dinov2_grid(regions, backbone))
    return regions.pool(decoded.saliency, resize=True)
