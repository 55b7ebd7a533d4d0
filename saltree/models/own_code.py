"""What a model file can record of the user's own code, to tell it from other code of its name."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from saltree._internal.parts import function_name
from saltree.cues.base import ArrayCue


def bound_values_digest(code: Any) -> str | None:
    """Digest a partial's arguments, a closure's fixed values, or a network's weights.

    Global variables, files and the code itself are not seen.
    """
    digest, is_empty = hashlib.sha256(), True
    for value in _bound_values(code, set()):
        array = np.asarray(value, np.float32) if isinstance(value, np.ndarray) else None
        digest.update(repr(value).encode() if array is None else array.tobytes())
        is_empty = False
    return None if is_empty else digest.hexdigest()[:16]


def _bound_values(value: Any, seen: set[int]) -> Iterator[Any]:
    inner: list[Any] = []
    if isinstance(value, str | int | float | None):
        yield value
    elif isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biuf":
        yield value if np.ndim(value) else value.item()
    elif isinstance(value, tuple):
        inner = list(value)
    elif id(value) not in seen and callable(value):
        seen.add(id(value))
        inner = _carried_by(value)
    for each in inner:
        yield from _bound_values(each, seen)


def _carried_by(code: Any) -> list[Any]:
    if isinstance(code, ArrayCue):
        return [code.function]
    if isinstance(code, partial):
        return [function_name(code.func), code.func, *code.args, *sorted(code.keywords.items())]
    if hasattr(code, "state_dict") and not isinstance(code, type):  # a PyTorch module
        return [each.detach().cpu().float().numpy() for each in code.state_dict().values()]
    carried = [code.__self__] if hasattr(code, "__func__") else []
    for cell in getattr(code, "__closure__", None) or ():
        with suppress(ValueError):  # it is empty
            carried.append(cell.cell_contents)
    return carried
