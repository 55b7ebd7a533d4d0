"""A digest of a job's options, down to the weights of its model and the code of the user's cues.

It errs on the side of a change, which only costs work. What code reads as it runs is not seen.
"""

import copyreg
import dis
import hashlib
import os
import site
import sys
import sysconfig
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import cached_property, partial
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from saltree._internal.source import source_digest
from saltree.io.stamps import file_digest

_INSTALLED = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())


def fingerprint(value: Any) -> str:
    digest = hashlib.sha256(source_digest().encode())
    seen: dict[int, tuple[int, Any]] = {}

    def add(part: Any) -> None:
        if isinstance(part, bytes):
            digest.update(b"%d:" % len(part) + part)
        elif part is None or type(part) in (bool, int, float, complex, str):
            add(repr(part).encode())
        elif type(part) is not tuple and id(part) in seen:
            add(f"as {seen[id(part)][0]}".encode())
        else:
            if type(part) is not tuple:
                seen[id(part)] = len(seen), part  # held, so that its id is not reused
            add(f"({type(part).__name__}".encode())
            for inner in _parts(part):
                add(inner)
            add(b")")

    try:
        add(value)
    except Exception:  # the user's objects can raise anything
        return uuid.uuid4().hex
    return digest.hexdigest()


def _parts(value: Any) -> Any:
    if type(value) in (list, tuple):
        return value
    if type(value) is dict:
        return value.items()
    if isinstance(value, set | frozenset):
        return sorted(map(fingerprint, value))
    if type(value) is np.ndarray and value.dtype != object:
        return value.dtype.str, value.shape, value.tobytes()
    if isinstance(value, Path):
        files = sorted(value.iterdir()) if value.is_dir() else [value]
        states = [path.stat() for path in files if path.is_file()]
        return os.fspath(value), *((each.st_size, each.st_mtime_ns) for each in states)
    if isinstance(value, partial):
        return value.func, value.args, sorted(value.keywords.items())
    if isinstance(value, ModuleType | type | FunctionType | CodeType | MethodType):
        return _code_parts(value)
    if isinstance(value, property | cached_property | staticmethod | classmethod):
        return [getattr(value, name, None) for name in ("fget", "func", "__func__")]
    if hasattr(value, "__wrapped__") and type(value).__module__.startswith(("functools", "numba")):
        return [value.__wrapped__]
    if is_dataclass(value) and _is_ours(type(value).__module__):  # without their cached values
        return type(value), *(getattr(value, field.name) for field in fields(value))
    reducer = copyreg.dispatch_table.get(type(value))
    reduced = reducer(value) if reducer else value.__reduce_ex__(4)
    return [list(part) if isinstance(part, Iterator) else part for part in reduced]


def _code_parts(value: Any) -> Any:
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, value.co_consts
    if isinstance(value, MethodType):
        return value.__func__, value.__self__
    if isinstance(value, FunctionType):  # a wrapper borrows the __module__ of what it wraps
        module = value.__globals__.get("__name__") or ""
    else:
        module = value.__name__ if isinstance(value, ModuleType) else value.__module__ or ""
    cells = [cell.cell_contents for cell in getattr(value, "__closure__", None) or ()]
    if _is_ours(module):
        return module, value.__name__
    if _is_installed(module):
        return module, value.__name__, _package_digest(module.partition(".")[0]), cells
    if isinstance(value, FunctionType):
        codes = list(_nested(value.__code__))
        used = {name: value.__globals__.get(name) for code in codes for name in code.co_names}
        package = value.__globals__.get("__package__")
        own_modules = [each for code in codes for each in _imported(code, package)]
        defaults = value.__defaults__, value.__kwdefaults__, vars(value)
        return value.__name__, value.__code__, defaults, cells, used, own_modules
    return value.__name__, getattr(value, "__bases__", ()), _members(vars(value))


def _package_digest(name: str) -> str:
    file = getattr(sys.modules.get(name), "__file__", None)
    if file is None or name in sys.stdlib_module_names:
        return sys.version
    path = Path(file)
    return source_digest(path.parent) if path.stem == "__init__" else file_digest(path)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _imported(code: CodeType, package: str | None) -> Iterator[ModuleType]:
    """Yield the user's own modules that a function imports as it runs."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for level, names, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname == "IMPORT_NAME":
            name = resolve_name("." * level.argval + step.argval, package)
            spec = find_spec(name.partition(".")[0])
            if (
                spec
                and spec.origin != "built-in"
                and not (spec.origin or "").startswith(_INSTALLED)
            ):
                yield __import__(name, fromlist=names.argval or ())


def _members(members: Mapping[str, Any]) -> dict[str, Any]:
    """Leave out Python's own bookkeeping."""
    return {
        name: member
        for name, member in members.items()
        if (isinstance(member, FunctionType) or not name.startswith(("__", "_abc_")))
        and not name.startswith("__annotate")  # since Python 3.14; it holds the whole class
    }


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] == "saltree"


def _is_installed(module: str) -> bool:
    file = getattr(sys.modules.get(module), "__file__", None)
    return file.startswith(_INSTALLED) if file else module in sys.stdlib_module_names
