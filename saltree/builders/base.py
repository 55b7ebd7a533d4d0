"""Builders as values: the options of a hierarchy, checked once and kept together."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, ClassVar

import numpy as np

from saltree._internal.options import check_choice, check_count
from saltree._internal.parts import NO_OPTION, function_name, plain_option
from saltree.errors import LimitError, OptionError
from saltree.graph import Hierarchy
from saltree.graph.build import MAX_REGIONS
from saltree.graph.schema import ADJACENCY_SCOPES, BUILDER
from saltree.image import ImageLike
from saltree.image.layered import layers_of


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
        h = self.build(image)
        if not isinstance(h, Hierarchy):
            raise OptionError(f"a builder must return a Hierarchy; {self} gave {h!r:.60}")
        if (layers := layers_of(image)) and h.image_shape == np.asarray(image).shape[:2]:
            # A builder that works on a changed copy of the colors has not passed them on.
            lost = {name: each for name, each in layers.items() if name not in h.picture.layers}
            h.graph["picture"] = h.picture.with_layers(lost)
        h.graph.pop(BUILDER, None)  # that of a builder which this one has called
        return recorded(self, h)

    def _record(self, h: Hierarchy) -> dict[str, Any] | None:
        """Return the name and options, if they are plain values that say how to build the like."""
        if self.name is None or not is_dataclass(self):
            return None
        options = {each.name: plain_option(getattr(self, each.name)) for each in fields(self)}
        if options.get("auto_exposure") == getattr(type(self), "auto_exposure", None):
            options.pop("auto_exposure", None)  # so that it equals a record from before this option
        is_plain = all(isinstance(v, str | int | float | tuple | None) for v in options.values())
        return {"hierarchy": self.name} | options if is_plain else None


def recorded(builder: Builder, h: Hierarchy) -> Hierarchy:
    """Note in a graph how it was built, if that can be said."""
    if record := builder._record(h):
        h.graph[BUILDER] = record
    return h


@dataclass(frozen=True, repr=False)
class FunctionBuilder(Builder):
    """A user's function of a picture, with the keywords that it gets."""

    function: Callable[..., Hierarchy] = field(metadata=NO_OPTION)
    options: Mapping[str, Any] = field(default_factory=dict, hash=False, metadata=NO_OPTION)

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise OptionError(f"a builder is a function of a picture; got {self.function!r:.60}")

    def __repr__(self) -> str:
        options = ", ".join(f"{name}={value!r}" for name, value in self.options.items())
        return f"{function_name(self.function)}({options})"

    def build(self, image: ImageLike) -> Hierarchy:
        return self.function(image, **self.options)


def check_tree_size(n_regions: int | None, adjacency: str, working_size: int | None) -> None:
    """Check the options that all builders of merge trees have."""
    check_choice("adjacency", adjacency, ADJACENCY_SCOPES)
    if working_size is not None:
        check_count("working_size", working_size)
    if n_regions is not None:
        check_count("n_regions", n_regions)
        if n_regions > MAX_REGIONS:
            raise LimitError(f"n_regions={n_regions:,} is past the limit of {MAX_REGIONS:,} leaves")
