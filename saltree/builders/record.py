"""How a hierarchy was built, so that a model trained on saved graphs can build more like them."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

import numpy as np

from saltree.graph import Hierarchy
from saltree.graph.schema import BUILDER

P = ParamSpec("P")


def recorded(builder: Callable[P, Hierarchy]) -> Callable[P, Hierarchy]:
    """Leave the builder's name and options in the graph, if they are all plain values."""
    signature = inspect.signature(builder)

    @wraps(builder)
    def build(*arguments: P.args, **keywords: P.kwargs) -> Hierarchy:
        h = builder(*arguments, **keywords)
        call = signature.bind(*arguments, **keywords)
        call.apply_defaults()
        options = {name: _plain(value) for name, value in call.arguments.items() if name != "image"}
        if NotImplemented not in options.values() and options.get("contours") is None:
            h.graph[BUILDER] = {"hierarchy": builder.__name__} | options
        return h

    return build


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, list | tuple) and all(isinstance(item, int | float) for item in value):
        return tuple(map(_plain, value))
    return value if value is None or isinstance(value, str | int | float) else NotImplemented
