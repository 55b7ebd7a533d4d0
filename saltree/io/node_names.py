"""Names of nodes as integers and text, which stay distinct in formats that know only text.

An integer and a word stand for themselves. Any other name becomes JSON, with a tuple as a list:
``"1"`` is ``'"1"'``, and ``(0, 5)`` is ``'[0, 5]'``.
"""

import json
from collections.abc import Hashable, Iterable
from contextlib import suppress
from numbers import Integral
from typing import Any

import numpy as np

from saltree.errors import FormatError
from saltree.io.values import decode, encode_attribute

_JSON_WORDS = ("true", "false", "null")


def plain_name(name: Hashable) -> int | str:
    data = _as_data(name)
    if type(data) is int or _is_word(data):
        return data  # type: ignore[no-any-return]
    text = json.dumps(data, ensure_ascii=False)
    return text if text.isprintable() else json.dumps(data)


def plain_names(nodes: Iterable[Hashable]) -> list[int | str]:
    names = list(map(plain_name, nodes))
    if len(set(names)) < len(names):
        raise FormatError("several nodes have a name such as NaN, which no file can tell apart")
    return names


def original_name(plain: Any) -> Any:
    """Undo `plain_name`. Text that it would not have written, as another tool's ids, stays."""
    if isinstance(plain, str) and not _is_word(plain):
        with suppress(ValueError, KeyError, TypeError, FormatError):
            return _with_tuples(decode(plain))
    return plain


def _is_word(data: Any) -> bool:
    """Tell text that no format escapes, and that is neither JSON, a number nor a formula."""
    return (
        isinstance(data, str)
        and (data[:1].isalpha() or data[:1] == "_")
        and data.isprintable()
        and not data.endswith(" ")
        and "\\" not in data
        and data not in _JSON_WORDS
    )


def _as_data(name: Any) -> Any:
    if isinstance(name, np.number | np.bool_ | np.str_) and name.dtype.kind != "m":
        name = name.item()
    if isinstance(name, tuple):
        return list(map(_as_data, name))
    if isinstance(name, Integral) and not isinstance(name, bool | np.generic):
        return int(name)
    return encode_attribute(name, "the name", f"node {name!r}")


def _with_tuples(data: Any) -> Any:
    return tuple(map(_with_tuples, data)) if isinstance(data, list) else data
