"""Builders by name."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from saltree._internal.options import check_choice
from saltree.builders.base import Builder, FunctionBuilder
from saltree.builders.bpt import BPT, bpt
from saltree.builders.object_tree import ObjectTree, object_tree
from saltree.builders.pyramid import Pyramid, pyramid
from saltree.builders.ucm import UCM, ucm
from saltree.errors import OptionError
from saltree.graph import Hierarchy

#: A builder, its name, or a function from a picture to a hierarchy.
BuilderLike: TypeAlias = Builder | str | Callable[..., Hierarchy]

_BY_FUNCTION: dict[Callable[..., Hierarchy], type[Builder]] = {
    bpt: BPT,
    ucm: UCM,
    object_tree: ObjectTree,
    pyramid: Pyramid,
}
BUILDERS = {str(kind.name): kind for kind in _BY_FUNCTION.values()}


def as_builder(builder: BuilderLike) -> Builder:
    if isinstance(builder, Builder):
        return builder
    if isinstance(builder, type):
        raise OptionError(f"{builder.__name__} is a class; pass {builder.__name__}()")
    if isinstance(builder, partial) and not builder.args:  # so that its keywords show and are saved
        return FunctionBuilder(builder.func, dict(builder.keywords))
    if callable(builder):
        known = (kind() for function, kind in _BY_FUNCTION.items() if function is builder)
        return next(known, None) or FunctionBuilder(builder)
    check_choice("hierarchy", builder, BUILDERS)
    return BUILDERS[builder]()
