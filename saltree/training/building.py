"""The builder of the graphs that a model is trained on."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from saltree.errors import DatasetError, OptionError
from saltree.graph import Hierarchy
from saltree.graph.schema import BUILDER
from saltree.io import load
from saltree.io.sources import is_graph_file
from saltree.models.pipeline import builder_with
from saltree.models.registry import Step
from saltree.training.examples import Example


@dataclass(frozen=True)
class Building:
    """The builder of the training graphs, which the model will use for pictures.

    Attributes
    ----------
    record : mapping or None
        What all saved graphs must say of their builder.
    """

    hierarchy: str | Step
    options: Mapping[str, Any]
    record: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        builder_with(self.hierarchy, self.options)

    @property
    def build(self) -> partial[Hierarchy]:
        return builder_with(self.hierarchy, self.options)

    @classmethod
    def choose(
        cls,
        examples: list[Example],
        hierarchy: str | Step | None,
        options: Mapping[str, Any],
        usual: Mapping[str, Mapping[str, Any]],
    ) -> Self:
        """Take the saved graphs' builder, or else the one given, or else the first of `usual`.

        `usual` also has the options that a builder gets unless they are given.
        """
        saved = next((each.image for each in examples if is_graph_file(each.image)), None)
        record = None if saved is None else load(saved).graph.get(BUILDER)
        if record is not None:
            given = dict(options) | ({} if hierarchy is None else {"hierarchy": hierarchy})
            for name, value in given.items():
                if record.get(name) != value:
                    raise OptionError(f"{saved} is already built, and not with {name}={value!r}")
            own = {name: value for name, value in record.items() if name != "hierarchy"}
            return cls(record["hierarchy"], own, record)
        if saved is not None and hierarchy is None:
            raise OptionError(
                f"{saved} does not say how it was built; name the hierarchy that the model "
                "should build for pictures"
            )
        chosen = next(iter(usual)) if hierarchy is None else hierarchy
        return cls(chosen, {**usual.get(str(chosen), {}), **options})

    def check(self, h: Hierarchy) -> Hierarchy:
        if self.record is not None and h.graph.get(BUILDER) != self.record:
            raise DatasetError(
                f"it was built with {h.graph.get(BUILDER)}, and the first graph with {self.record}"
            )
        return h
