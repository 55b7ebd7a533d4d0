"""The graphs that a model is trained on: built from pictures, or saved."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

from saltree._internal.options import check_flag
from saltree._internal.parts import with_options
from saltree.builders import Builder, ObjectTree
from saltree.builders.base import BuilderLike
from saltree.builders.closer_look import Viewer
from saltree.cues import Cue
from saltree.datasets import Example
from saltree.errors import DatasetError, OptionError
from saltree.graph import Hierarchy, Regions
from saltree.graph.operations.expose import exposed
from saltree.graph.schema import BUILDER, PROBABILITY
from saltree.image import Picture
from saltree.io import load
from saltree.io.sources import is_graph_file
from saltree.models import Model
from saltree.models.closer_look import ANY_SIZE, MOST_GROWTH_FOR_SUBJECT, look_at_any_size
from saltree.models.files.migrations import used_options

_EXPOSURE = "auto_exposure"


@dataclass(frozen=True)
class TrainingGraphs:
    """The builder of the training graphs, which the model will use for pictures.

    Attributes
    ----------
    record : mapping or None
        What all saved graphs must say of their builder.
    base : Model or None
        The frozen model under a head, which may derive another graph to score.
    auto_exposure : bool
        Whether the model will see pictures and graphs with their tones stretched.
    closer_look : bool or "any_size"
        The setting of a model on an object tree. Only "any_size" can do without the model.
    """

    builder: Builder
    record: Mapping[str, Any] | None = None
    base: Model | None = None
    auto_exposure: bool = False
    closer_look: bool | Literal["any_size"] = True

    @classmethod
    def choose(
        cls,
        examples: Sequence[Example],
        hierarchy: BuilderLike | None,
        options: Mapping[str, Any],
        usual: Builder,
    ) -> Self:
        """Take the saved graphs' builder, or else the one given, or else the usual one."""
        path, record = _first_record(examples)
        options = dict(options)
        exposes = options.pop(_EXPOSURE, True)
        check_flag(_EXPOSURE, exposes)
        if record is not None:
            builder = _recorded_builder(record)
            if not exposes and getattr(builder, _EXPOSURE, False):
                raise OptionError(f"{path} is already built, and not with {_EXPOSURE}=False")
            for name, value in {"hierarchy": hierarchy, **options}.items():
                if not _are_alike(_changed(builder, **{name: value}), builder):
                    raise OptionError(f"{path} is already built, and not with {name}={value!r}")
        elif path is not None and hierarchy is None:
            raise OptionError(
                f"{path} does not say how it was built; name the hierarchy that the model "
                "should build for pictures"
            )
        else:
            builder = _changed(usual, hierarchy=hierarchy, **options)
            builder = _with_stated_weights(builder, examples[0])
        return cls(with_options(builder, {_EXPOSURE: exposes}), record, None, exposes)

    @classmethod
    def under(cls, base: Model, examples: Sequence[Example]) -> Self:
        """Take the builder of a frozen model, which saved graphs must have too."""
        path, record = _first_record(examples)
        if record is not None:
            # Cues score a tree alike whether or not it stores the edges of its inner nodes.
            edges = {"adjacency": getattr(base.builder, "adjacency", "all")}
            if "layer_weights" not in record and getattr(base.builder, "layer_weights", 0) is None:
                edges["layer_weights"] = None  # no layer has shaped it, and none is asked for
            if not _are_alike(with_options(_recorded_builder(record), edges), base.builder):
                raise OptionError(f"{path} is already built, and not by the model's {base.builder}")
        return cls(base.builder, record, base, bool(base.auto_exposure), base.closer_look)

    @property
    def working_size(self) -> int | None:
        """The most that the graphs have. A closer look at a subject raises it."""
        size: int | None = getattr(self.builder, "working_size", None)
        return round(size * MOST_GROWTH_FOR_SUBJECT) if size and self._looks_closer else size

    @property
    def _looks_closer(self) -> bool:
        return type(self.builder) is ObjectTree and self.closer_look == ANY_SIZE

    def model(self, cue: Cue, **fields: Any) -> Model:
        """Return the model of a cue that was fitted on these graphs."""
        return Model(
            builder=self.builder,
            cue=cue,
            auto_exposure=self.auto_exposure,
            closer_look=type(self.builder) is ObjectTree and self.closer_look,
            attribute=PROBABILITY,
            **fields,
        )

    def regions(self, source: Picture | Hierarchy) -> Regions:
        if not isinstance(source, Hierarchy):
            if self._looks_closer and isinstance(self.builder, ObjectTree):
                source = look_at_any_size(Viewer(self.builder, source))
            else:
                source = self.builder(source)
        elif self.record is not None and source.graph.get(BUILDER) != self.record:
            raise DatasetError(
                f"it was built with {source.graph.get(BUILDER)}, "
                f"and the first graph with {self.record}"
            )
        regions = Regions(source) if self.base is None else self.base._prepared(source)
        # Read anew, so that the copy has what the model has left on the nodes.
        return exposed(Regions.of(regions)) if self.auto_exposure else regions


def _are_alike(one: Builder, other: Builder) -> bool:
    """Exposure does not count, since a graph's tones can be stretched after it is built."""
    return with_options(one, {_EXPOSURE: True}) == with_options(other, {_EXPOSURE: True})


def _first_record(examples: Sequence[Example]) -> tuple[Any, Mapping[str, Any] | None]:
    path = next((each.image for each in examples if is_graph_file(each.image)), None)
    return path, None if path is None else load(path).graph.get(BUILDER)


def _recorded_builder(record: Mapping[str, Any]) -> Builder:
    builder = Model(cue=None).replace(**used_options(dict(record))).builder
    return with_options(builder, {"layer_weights": record.get("layer_weights", 0)})


def _with_stated_weights(builder: Builder, example: Example) -> Builder:
    """Name the layers that the training trees see, so that the model asks for them later."""
    if getattr(builder, "layer_weights", 0) is not None:
        return builder
    source = example.read_image()
    names = source.picture.layers if isinstance(source, Hierarchy) else source.layers
    return with_options(builder, {"layer_weights": dict.fromkeys(names, 1.0) or 0})


def _changed(old: Builder, /, **options: Any) -> Builder:
    return Model(builder=old, cue=None).replace(**options).builder
