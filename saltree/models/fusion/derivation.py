"""How a graph's ``saliency`` follows from its scores, as ``h.graph["fusion"]`` keeps it."""

from dataclasses import asdict, dataclass
from typing import Any, Self

from saltree._internal.parts import plain_option
from saltree._internal.types import Floats
from saltree.errors import HierarchyError
from saltree.graph import Hierarchy, Regions
from saltree.graph.schema import FUSION, SALIENCY
from saltree.models.fusion.base import FUSIONS, Fusion, OwnScore, settings_of


@dataclass(frozen=True)
class Rescale:
    """Multiply by the attribute `times`, if there is one, subtract `low`, and scale."""

    times: str | None
    low: float
    scale: float

    def gain(self, regions: Regions) -> Floats | float:
        return self.scale * (regions[self.times] if self.times else 1.0)

    def offset(self, regions: Regions) -> Floats | float:
        return -self.low * self.scale


@dataclass(frozen=True)
class Shift:
    """Add the attribute `plus`."""

    plus: str

    def gain(self, regions: Regions) -> Floats | float:
        return 1.0

    def offset(self, regions: Regions) -> Floats | float:
        return regions[self.plus]


@dataclass(frozen=True)
class Derivation:
    """The attribute that was fused, the fusion, and each later step from x to gain * x + offset."""

    scores: str
    fusion: Fusion
    steps: tuple[Rescale | Shift, ...] = ()

    @classmethod
    def read(cls, h: Hierarchy) -> Self:
        """Return a graph's derivation. A saliency that has none stands for itself."""
        data = h.graph.get(FUSION)
        if data is None:
            return cls(SALIENCY, OwnScore(stretch=False))
        try:
            if data["method"] not in FUSIONS:
                raise ValueError(f"the fusion {data['method']!r} is not defined; import its class")
            steps = (Shift(**step) if "plus" in step else Rescale(**step) for step in data["steps"])
            return cls(data["scores"], FUSIONS[data["method"]](**data["settings"]), tuple(steps))
        except (KeyError, TypeError, ValueError) as error:
            raise HierarchyError(f'cannot read h.graph["{FUSION}"]: {error}') from error

    def write(self, h: Hierarchy) -> None:
        """Store it as plain data, which can be saved."""
        data: dict[str, Any] = {
            "scores": self.scores,
            "method": self.fusion.name,
            "settings": {k: plain_option(v) for k, v in settings_of(self.fusion).items()},
            "steps": list(map(asdict, self.steps)),
        }
        h.graph[FUSION] = data  # replaced and never changed, since copies of the graph share it


def add_step(h: Hierarchy, step: Rescale | Shift) -> None:
    if FUSION in h.graph:
        data = h.graph[FUSION]
        h.graph[FUSION] = data | {"steps": [*data["steps"], asdict(step)]}
