"""Attribute values as JSON data and back, with their types. Decoding runs no code."""

import base64
import json
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from saltree.errors import FormatError

_PLAIN = {type(None), bool, int, str}
_NUMPY_KINDS = "biufcSUMm"


def encode(value: Any) -> Any:
    """Return strict JSON data. What JSON lacks becomes an object with one key, its type."""
    kind = type(value)
    if kind in _PLAIN or (kind is float and math.isfinite(value)):
        return value
    if kind is float:
        return {"float": repr(value)}
    if kind is list:
        return list(map(encode, value))
    if kind is tuple:
        return {"tuple": list(map(encode, value))}
    if kind in (set, frozenset):  # whose own order differs from run to run
        return {kind.__name__: sorted(map(encode, value), key=json.dumps)}
    if kind is dict:
        return {"dict": [[encode(key), encode(item)] for key, item in value.items()]}
    if kind is bytes:
        return {"bytes": base64.b64encode(value).decode()}
    if (kind is np.ndarray or isinstance(value, np.generic)) and value.dtype.kind in _NUMPY_KINDS:
        array = np.asarray(value)  # an empty text scalar has a type of no size
        layout = [array.dtype.str, list(array.shape), encode(array.tobytes())]
        return {"array" if kind is np.ndarray else "scalar": layout}
    raise FormatError(f"a {kind.__name__} cannot be stored as data")


def encode_attribute(value: Any, name: object, owner: str) -> Any:
    try:
        return encode(value)
    except (FormatError, RecursionError) as error:
        raise FormatError(f"{name!r} of {owner}: {error}") from None


def _array(layout: list[Any]) -> Any:
    dtype, shape, data = layout
    if np.dtype(dtype).kind not in _NUMPY_KINDS:
        raise ValueError(f"unknown array type {dtype!r}")
    return np.frombuffer(data, dtype).reshape(shape).copy()


_DECODERS: dict[str, Callable[[Any], Any]] = {
    "float": float,
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "dict": dict,
    "bytes": base64.b64decode,
    "array": _array,
    "scalar": lambda layout: _array(layout)[()],
}


def decode(text: str | bytes) -> Any:
    """Parse JSON that holds encoded values. Objects with several keys stay as they are."""
    return json.loads(text, object_hook=_typed)


def _typed(data: dict[str, Any]) -> Any:
    if len(data) != 1:
        return data
    ((tag, content),) = data.items()
    return _DECODERS[tag](content)
