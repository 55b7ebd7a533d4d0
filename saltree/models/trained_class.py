"""Which class of model goes with a trained cue."""

from saltree._internal.parts import walk
from saltree.cues import Cue, DecoderSaliency, Dino
from saltree.models.compact import CompactModel
from saltree.models.dino import DinoModel
from saltree.models.trained import TrainedModel


def trained_class(cue: Cue) -> type[TrainedModel]:
    """Return the class of model that gives a trained cue what it reads."""
    if any(isinstance(part, Dino) for part in walk(cue)):
        return DinoModel
    asked = {part.backbone for part in walk(cue) if isinstance(part, DecoderSaliency)}
    return CompactModel if "compact" in asked else TrainedModel
