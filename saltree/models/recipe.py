"""What the home of a shipped, trained model says of it: its weights, and how they were made."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from saltree.builders import Builder
from saltree.cues import Cue
from saltree.models.fusion import Fusion


@dataclass(frozen=True)
class Stage:
    """A classifier of some features: so many boosted trees, or else a network of one layer."""

    cues: tuple[Cue, ...]
    n_trees: int | None = None
    tree_leaves: int = 63


@dataclass(frozen=True)
class TwoStages:
    """A second stage learns from the scores of a first in their context, on other images.

    On its own training images, the first stage is too sure of itself.
    """

    #: A cue stands for a first stage that is already trained.
    first: Stage | Cue
    second: Stage
    #: Of the training images, the share that the first stage learns from.
    first_share: float
    builder: Builder
    sharpness: float
    fusion: Fusion
    #: Makes of the first stage the score whose context the second sees.
    first_score: Callable[[Cue], Cue] | None = None
    #: One image in so many also gives a made-up picture, such as a product or a drawing.
    staged_every: int | None = None
    #: One image in so many is also shown in gray.
    gray_every: int | None = None
    nodes_per_image: int = 100
    quick_context: bool = False


@dataclass(frozen=True)
class Shipped:
    weights: Path
    recipe: TwoStages | None = None
