"""A user's function of a hierarchy, in the place of a cue and a fusion."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from saltree._internal.parts import keywords_of
from saltree.errors import OptionError
from saltree.graph import Hierarchy, Regions
from saltree.models.base import BaseModel
from saltree.models.derivation import forget_derivation


@dataclass(frozen=True, kw_only=True, repr=False)
class FunctionModel(BaseModel):
    """The function returns a hierarchy whose nodes have a ``saliency`` in 0-1."""

    function: Callable[..., Hierarchy]
    options: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def _score(self, h: Hierarchy | Regions) -> Hierarchy:
        h = h.graph if isinstance(h, Regions) else h
        forget_derivation(h)  # the function may leave none of its own
        try:
            scored = self.function(h, **self.options)
        except AttributeError as error:
            if error.obj is not h:
                raise
            raise OptionError(
                f"a function as a model gets the whole hierarchy, which has no {error.name!r}; "
                "if it scores one region, make it a cue with saltree.cue"
            ) from error
        if not isinstance(scored, Hierarchy):
            raise OptionError(f"a model must return the scored Hierarchy; got {scored!r:.60}")
        return scored

    def _with(self, options: dict[str, Any]) -> Self:
        if not keywords_of(self.function)[1]:
            return super()._with(options)
        others = options.keys() - {*self._builder_keywords()[0], *self._keywords()}
        rest = {name: options.pop(name) for name in sorted(others)}
        return BaseModel._with(replace(self, options={**self.options, **rest}), options)

    def _keywords(self) -> list[str]:
        return [*keywords_of(self.function)[0], *self.options]

    def _changes(self, options: Mapping[str, Any]) -> dict[str, Any]:
        own = {name: options[name] for name in self._keywords() if name in options}
        return {"options": {**self.options, **own}}


@dataclass(frozen=True, kw_only=True, repr=False)
class Unscored(BaseModel):
    """The model "none", which builds a graph and leaves it as it is."""

    def _score(self, h: Hierarchy | Regions) -> Hierarchy:
        return h.graph if isinstance(h, Regions) else h

    def _keywords(self) -> list[str]:
        return []

    def _changes(self, options: Mapping[str, Any]) -> dict[str, Any]:
        return {}
