"""Models as values: a builder, a cue and a fusion."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from numbers import Real
from typing import Any, ClassVar, Self

from saltree._internal.options import check_flag
from saltree._internal.parts import (
    NO_OPTION,
    keywords_of,
    option_fields,
    set_field,
    with_options,
)
from saltree.builders import BPT, Builder, ObjectTree
from saltree.builders.base import FunctionBuilder
from saltree.builders.registry import as_builder
from saltree.cues import Cue, score
from saltree.cues.base import as_cue
from saltree.errors import OptionError
from saltree.graph import Hierarchy, Regions
from saltree.graph.schema import FUSION
from saltree.image import ImageLike
from saltree.models.closer_look import look_closer
from saltree.models.fusion import FUSIONS, Fusion, Mean, as_fusion
from saltree.models.scoring import confine_saliency, fuse


@dataclass(frozen=True, kw_only=True, repr=False)
class BaseModel(ABC):
    """A builder, and a way to score its graphs. Keywords are routed to the parts here."""

    builder: Builder = field(default_factory=BPT, metadata=NO_OPTION)

    def __post_init__(self) -> None:
        set_field(self, "builder", as_builder(self.builder))

    def __call__(self, h: Hierarchy | Regions, **options: Any) -> Hierarchy:
        model = self.replace(**options)
        refuse_for_built(model.building_options(options))
        return model._score(h)

    def _of_picture(self, image: ImageLike) -> Hierarchy:
        return self(self.builder(image))

    @abstractmethod
    def _score(self, h: Hierarchy | Regions) -> Hierarchy: ...

    def replace(self, **options: Any) -> Self:
        """Return a changed copy.

        Parameters
        ----------
        **options
            ``builder`` (or ``hierarchy``), ``cue`` and ``fusion`` replace a whole part. A builder
            that is given by name has its own defaults, and a fusion that is given by name keeps
            the settings that it shares with the old one. Any other keyword sets the field of that
            name, in the model or in its parts.

        Returns
        -------
        Model
            Of the same class.

        Raises
        ------
        OptionError
            If no part takes an option, or its value is out of range.
        """
        if not options:
            return self
        if isinstance(options.get("adjacency"), Real):
            raise OptionError(
                "adjacency= says which edges the builder makes; for their strength in the fusion "
                '"lbp", use adjacency_strength='
            )
        if options.keys() >= {"builder", "hierarchy"}:
            raise OptionError("builder= and hierarchy= are two names of one option; give one")
        builder = options.pop("builder", options.pop("hierarchy", None))
        is_same = builder is None or self._is_own_builder(builder)
        changed = (self if is_same else self._on(builder))._with(options)
        return changed._without_scores()

    def _on(self, builder: Any) -> Self:
        return replace(self, builder=builder)

    def _without_scores(self) -> Self:
        return self

    def _is_own_builder(self, builder: Any) -> bool:
        """A model's own builder, given by name or as its function, keeps the model's settings."""
        if isinstance(builder, Builder):
            return builder is self.builder
        named = as_builder(builder)
        if isinstance(named, FunctionBuilder):
            return not named.options and getattr(self.builder, "function", None) is named.function
        return type(named) is type(self.builder)

    def _with(self, options: dict[str, Any]) -> Self:
        """Give each option to the model and to the builder, where they take it."""
        for_builder = {name: options[name] for name in self.building_options(options)}
        known = dict.fromkeys([*self._builder_keywords()[0], *self._keywords()])
        for name in options:
            if name in for_builder and name in self._keywords():
                raise OptionError(
                    f"{name}= is an option of both the builder and the model; set it in one"
                )
            if name not in known and name not in for_builder:
                raise OptionError(f"unknown option {name!r}; the options are {', '.join(known)}")
        builder = self.builder
        if isinstance(builder, FunctionBuilder):
            builder = replace(builder, options={**builder.options, **for_builder})
        return replace(self, builder=with_options(builder, for_builder), **self._changes(options))

    def _builder_keywords(self) -> tuple[list[str], bool]:
        if isinstance(self.builder, FunctionBuilder):
            return keywords_of(self.builder.function)
        return list(option_fields(self.builder)), False

    def building_options(self, options: Mapping[str, Any]) -> list[str]:
        """Tell which options go to the builder.

        Parameters
        ----------
        options : dict
            Keywords of `replace`.

        Returns
        -------
        list of str
            Those that a hierarchy which is already built could not obey.
        """
        if not options:
            return []
        named, takes_any = self._builder_keywords()
        # What any fusion takes is a mistake for this one, and nothing for a builder's **keywords.
        own = {
            *self._keywords(),
            *(name for kind in FUSIONS.values() for name in option_fields(kind)),
        }
        return [
            name
            for name in options
            if name in (*named, "builder", "hierarchy") or (takes_any and name not in own)
        ]

    @abstractmethod
    def _keywords(self) -> list[str]:
        """Return the options that the model takes, beside those of its builder."""

    @abstractmethod
    def _changes(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """Return the fields that the options change, beside the builder."""

    def __repr__(self) -> str:
        shown = (each.name for each in fields(self) if each.repr)
        lines = [f"    {name}={getattr(self, name)!r},\n" for name in shown]
        return f"{type(self).__name__}(\n{''.join(lines)})"


def refuse_for_built(building_options: Sequence[str]) -> None:
    if building_options:
        name = building_options[0]
        raise OptionError(f"{name} is for building, and this hierarchy is already built")


@dataclass(frozen=True, kw_only=True, repr=False)
class Model(BaseModel):
    """A saliency model: a builder makes the graph, a cue scores it, and a fusion joins the scores.

    A model cannot be changed; `replace` gives a changed copy. Pass one to `saltree.saliency`,
    `saltree.compare` or `saltree.save_model`. Calling it on a hierarchy, with any options of
    `replace`, scores that graph in place and returns it. The nodes get the scores, their factors
    and ``saliency``. A fusion that does not stretch the map still scales it back into 0-1, should
    a changed cue take it past that.

    Parameters
    ----------
    builder : Builder
        What makes the hierarchy of a picture. By default, a BPT of 100 leaves.
    cue : Cue
        What scores the nodes.
    fusion : Fusion
        What joins the scores. By default, their mean along ancestors.
    closer_look : bool, optional
        In a photo of a megapixel or more, look again at a box around the subject, build a finer
        tree, and score that. It needs an object tree, and there it is on by default in a trained
        model. It applies to pictures, and not to graphs that are already built.
    training : dict
        For a trained model: the number of images, the seed and the validation scores. A changed
        copy loses the scores.
    name : str
        What tables call it. A changed copy keeps the name.

    Examples
    --------
    >>> import saltree
    >>> model = saltree.models.get_model("boosted")
    >>> central = model.replace(cue=model.cue * saltree.cues.CenterPrior(), n_regions=150)
    >>> central.builder.n_regions, central.fusion == model.fusion
    (150, True)
    >>> saltree.saliency(saltree.demo_photo(), central).shape
    (400, 600)
    """

    #: The node attribute that holds the cue's scores.
    attribute: ClassVar[str] = "score"
    _is_trained: ClassVar[bool] = False

    cue: Cue
    fusion: Fusion = field(default_factory=Mean)
    closer_look: bool | None = None
    training: Mapping[str, Any] = field(
        default_factory=dict, repr=False, compare=False, metadata=NO_OPTION
    )
    name: str = field(default="model", repr=False, compare=False, metadata=NO_OPTION)

    def __post_init__(self) -> None:
        super().__post_init__()
        set_field(self, "cue", as_cue(self.cue))
        set_field(self, "fusion", as_fusion(self.fusion))
        if self.closer_look is None:
            set_field(self, "closer_look", self._is_trained and type(self.builder) is ObjectTree)
        check_flag("closer_look", self.closer_look)
        if self.closer_look and type(self.builder) is not ObjectTree:
            raise OptionError('closer_look=True needs hierarchy="object_tree"')

    def _of_picture(self, image: ImageLike) -> Hierarchy:
        if self.closer_look and isinstance(self.builder, ObjectTree):
            return look_closer(self.builder, self, image)
        return super()._of_picture(image)

    def _on(self, builder: Any) -> Self:
        stays = self.closer_look and type(as_builder(builder)) is ObjectTree
        return replace(self, builder=builder, closer_look=stays)

    def building_options(self, options: Mapping[str, Any]) -> list[str]:
        return [*super().building_options(options), *options.keys() & {"closer_look"}]

    def prepare(self, h: Hierarchy | Regions) -> Regions:
        """Return the regions that the cue scores.

        Parameters
        ----------
        h : Hierarchy, or its Regions
            A graph of the model's builder, or any other.

        Returns
        -------
        Regions
            Those of `h`, or of a graph that the model derives from it.
        """
        return Regions.of(h)

    def _without_scores(self) -> Self:
        """The validation scores were those of other settings."""
        return replace(self, training={k: v for k, v in self.training.items() if k != "validation"})

    def _scores(self) -> Cue:
        return self.cue

    def _score(self, h: Hierarchy | Regions) -> Hierarchy:
        regions = self.prepare(h)
        score(regions, self._scores(), self.attribute, factors=True)
        self._fuse(regions)
        scored: Hierarchy = regions.graph
        scored.graph[FUSION] = scored.graph[FUSION] | {"model": self.name}  # for the inspector
        return scored

    def _fuse(self, regions: Regions) -> None:
        fuse(regions, self.attribute, self.fusion)
        if not self.fusion.stretch:
            confine_saliency(regions)

    def _with(self, options: dict[str, Any]) -> Self:
        # Whole parts first, since they decide which other options there are.
        cue, fusion = options.pop("cue", None), options.pop("fusion", None)
        model = replace(
            self,
            cue=self.cue if cue is None else cue,
            fusion=self.fusion if fusion is None else as_fusion(fusion, like=self.fusion),
            closer_look=options.pop("closer_look", self.closer_look),
        )
        return BaseModel._with(model, model._expanded(options))

    def _expanded(self, options: dict[str, Any]) -> dict[str, Any]:
        """Turn options that stand for others into those."""
        return options

    def _keywords(self) -> list[str]:
        return [name for part in (self, self.cue, self.fusion) for name in option_fields(part)]

    def _changes(self, options: Mapping[str, Any]) -> dict[str, Any]:
        own = {name: options[key] for key, name in option_fields(self).items() if key in options}
        parts = {
            "cue": with_options(self.cue, options),
            "fusion": with_options(self.fusion, options),
        }
        return own | parts
