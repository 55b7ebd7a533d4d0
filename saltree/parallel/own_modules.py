"""The user's own modules, which travel to workers by value and are never read from their files."""

import os
import site
import sys
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib.machinery import EXTENSION_SUFFIXES, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

_INSTALLED = (os.fspath(Path(os.__file__).parent), *site.getsitepackages())
_registering = threading.Lock()
#: In a worker's thread that is doing an item: the names of the caller's own modules.
_callers_modules: ContextVar[Collection[str] | None] = ContextVar("modules", default=None)


class OwnImport(BaseException):
    """A worker was about to read a module of the user's. It passes their ``except Exception``."""


def _is_own(name: str, file: object) -> bool:
    """An editable install counts, since it changes without a new version. Compiled code cannot."""
    return (
        isinstance(file, str)
        and Path(file).is_file()
        and not file.startswith(_INSTALLED)
        and not file.endswith(tuple(EXTENSION_SUFFIXES))
        and {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts)
        and name.partition(".")[0] not in ("saltree", "__main__", "__mp_main__")
    )


def own_modules() -> dict[str, ModuleType]:
    """Return those that this process has imported. Its script always travels by value."""
    return {
        name: module
        for name, module in list(sys.modules.items())
        if type(module) is ModuleType
        and module.__name__ == name
        and _is_own(name, vars(module).get("__file__"))
    }


@contextmanager
def sent_by_value(modules: Collection[ModuleType]) -> Iterator[None]:
    """Let cloudpickle copy what these modules define, with the state that it has now."""
    with _registering:
        registered = cloudpickle.list_registry_pickle_by_value()
        added = [module for module in modules if module.__name__ not in registered]
        for module in added:
            cloudpickle.register_pickle_by_value(module)
        try:
            yield
        finally:
            for module in added:
                cloudpickle.unregister_pickle_by_value(module)


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Any, target: Any = None) -> None:
        held = _callers_modules.get()
        if held is not None and (
            name in held or _is_own(name, getattr(PathFinder.find_spec(name, path), "origin", None))
        ):
            raise OwnImport(name)


@contextmanager
def refusing_own_imports(held: Collection[str]) -> Iterator[None]:
    """Stop a worker from importing the user's modules: its copy could differ from the caller's."""
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)
    for name in held:  # as a worker has them that was spawned from the user's script
        sys.modules.pop(name, None)
    token = _callers_modules.set(held)
    try:
        yield
    finally:
        _callers_modules.reset(token)
