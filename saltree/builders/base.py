"""Builders as values: the options of a hierarchy, checked once and kept together."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from functools import partial
from typing import Any, ClassVar, TypeAlias

from saltree._internal.options import check_choice, check_count
from saltree._internal.parts import OwnFunction, function_name, option_fields, plain_option
from saltree.errors import LimitError, OptionError
from saltree.graph import Hierarchy
from saltree.graph.build import MAX_REGIONS
from saltree.graph.schema import ADJACENCY_SCOPES, BUILDER
from saltree.image import ImageLike, Picture

#: Each of saltree's builders by its name. A class enters by having one.
BUILDERS: dict[str, type[Builder]] = {}


class Builder(ABC):
    """The base of the part of a model that turns a picture into a hierarchy.

    Calling a builder on a picture gives the hierarchy. A model also takes a plain function in its
    place. Subclass this, as a frozen dataclass, for a builder whose fields are options.

    Examples
    --------
    >>> from dataclasses import dataclass
    >>> import saltree
    >>> @dataclass(frozen=True)
    ... class OfGray(saltree.builders.Builder):
    ...     n_regions: int = 20
    ...
    ...     def build(self, image):
    ...         return saltree.bpt(saltree.read_gray(image), self.n_regions)
    >>> saltree.models.soh.replace(builder=OfGray(), n_regions=9).builder
    OfGray(n_regions=9)
    """

    #: What ``hierarchy=`` and ``h.graph["builder"]`` call one of saltree's builders.
    name: ClassVar[str | None] = None

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name")  # a subclass may build something else
        if cls.name is not None and cls.__module__.startswith("saltree."):
            BUILDERS[cls.name] = cls

    @abstractmethod
    def build(self, image: ImageLike) -> Hierarchy:
        """Make the hierarchy of a picture.

        Parameters
        ----------
        image : path, PIL image or array
            The picture. It may carry named layers, which saltree's builders find in it.

        Returns
        -------
        Hierarchy
            A new graph.
        """

    def __call__(self, image: ImageLike) -> Hierarchy:
        picture = Picture.read(image)
        h = self.build(picture if self.name else picture.for_user())
        if not isinstance(h, Hierarchy):
            raise OptionError(f"a builder must return a Hierarchy; {self} gave {h!r:.60}")
        h.graph["picture"] = h.picture.standing_for(picture)
        h.graph.pop(BUILDER, None)  # that of a builder which this one has called
        return recorded(self, h)

    def _record(self, h: Hierarchy) -> dict[str, Any] | None:
        """Return the name and options, if they are plain values that say how to build the like."""
        if self.name is None or not is_dataclass(self):
            return None
        options = self._options()
        if options.get("auto_exposure") == getattr(type(self), "auto_exposure", None):
            options.pop("auto_exposure", None)  # so that it equals a record from before this option
        is_plain = all(isinstance(v, str | int | float | tuple | None) for v in options.values())
        return {"hierarchy": self.name} | options if is_plain else None

    def _options(self) -> dict[str, Any]:
        return {key: plain_option(getattr(self, name)) for key, name in option_fields(self).items()}


def recorded(builder: Builder, h: Hierarchy) -> Hierarchy:
    """Note in a graph how it was built, if that can be said."""
    if record := builder._record(h):
        h.graph[BUILDER] = record
    return h


@dataclass(frozen=True, repr=False)
class FunctionBuilder(OwnFunction, Builder):
    """A user's function of a picture, with the keywords that it gets."""

    def build(self, image: ImageLike) -> Hierarchy:
        return self.function(image, **self.options)  # type: ignore[no-any-return]


#: A builder, its name, or a function from a picture to a hierarchy.
BuilderLike: TypeAlias = Builder | str | Callable[..., Hierarchy]


def as_builder(builder: BuilderLike) -> Builder:
    if isinstance(builder, Builder):
        return builder
    if isinstance(builder, type):
        raise OptionError(f"{builder.__name__} is a class; pass {builder.__name__}()")
    if isinstance(builder, partial) and not builder.args:  # so that its keywords show and are saved
        return FunctionBuilder(builder.func, dict(builder.keywords))
    if callable(builder):
        kind = BUILDERS.get(function_name(builder))  # saltree.bpt stands for BPT
        is_ours = kind is not None and kind.__module__ == builder.__module__
        return kind() if kind and is_ours else FunctionBuilder(builder)
    check_choice("hierarchy", builder, sorted(BUILDERS))
    return BUILDERS[builder]()


def check_tree_size(n_regions: int | None, adjacency: str, working_size: int | None) -> None:
    """Check the options that all builders of merge trees have."""
    check_choice("adjacency", adjacency, ADJACENCY_SCOPES)
    check_count("working_size", working_size, optional=True)
    check_count("n_regions", n_regions, optional=True)
    if n_regions is not None and n_regions > MAX_REGIONS:
        raise LimitError(f"n_regions={n_regions:,} is past the limit of {MAX_REGIONS:,} leaves")
