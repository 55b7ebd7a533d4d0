"""The first score of `dino`."""

from dataclasses import dataclass

from saltree._internal.options import check_share
from saltree._internal.types import Floats
from saltree.cues import Ancestral, DecoderSaliency
from saltree.cues.base import scalar
from saltree.cues.transforms import Transform
from saltree.graph import Regions

_PART_SIZE = 0.01


@dataclass(frozen=True)
class WithDecoder(Transform):
    """The decoder's saliency, which knows outlines, mixed with a head's score of a node's part.

    That part is the smallest ancestor that covers a hundredth of the picture. The head's `share`
    is chosen and not fitted, since the decoder has seen the images that it would be fitted on.
    """

    share: float = 0.45

    def __post_init__(self) -> None:
        super().__post_init__()
        check_share("share", self.share)

    @property
    def name(self) -> str:
        return self.source.name

    def compute(self, regions: Regions) -> Floats:
        of_part = scalar(Ancestral(self.source, shares=(_PART_SIZE,)), regions)
        return (1 - self.share) * DecoderSaliency("dino")(regions) + self.share * of_part
