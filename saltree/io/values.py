"""Attribute values as JSON data and back, with their types. Decoding runs no code."""

import base64
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from saltree.errors import FormatError

_CONTAINERS: dict[str, type] = {"tuple": tuple, "set": set, "frozenset": frozenset}
_NUMPY_KINDS = "biufcSUMm"


def encode(value: Any) -> Any:
    """Return strict JSON data. What JSON lacks becomes an object with one key, its type."""
    kind = type(value)
    if value is None or kind in (bool, int, str):
        return value
    if kind is float:
        return value if math.isfinite(value) else {"float": repr(value)}
    if kind is list:
        return list(map(encode, value))
    if kind in _CONTAINERS.values():
        return {kind.__name__: list(map(encode, value))}
    if kind is dict:
        return {"dict": [[encode(key), encode(item)] for key, item in value.items()]}
    if kind is bytes:
        return {"bytes": base64.b64encode(value).decode()}
    if (kind is np.ndarray or isinstance(value, np.generic)) and value.dtype.kind in _NUMPY_KINDS:
        layout = [value.dtype.str, list(value.shape), encode(value.tobytes())]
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
    return np.frombuffer(decode(data), dtype).reshape(shape).copy()


_DECODERS: dict[str, Callable[[Any], Any]] = {
    "float": float,
    "dict": lambda pairs: {decode(key): decode(item) for key, item in pairs},
    "bytes": base64.b64decode,
    "array": _array,
    "scalar": lambda layout: _array(layout)[()],
}


def decode(data: Any) -> Any:
    if isinstance(data, list):
        return list(map(decode, data))
    if not isinstance(data, dict):
        return data
    ((tag, content),) = data.items()
    return _CONTAINERS[tag](map(decode, content)) if tag in _CONTAINERS else _DECODERS[tag](content)
