"""The one way in which a function and its items travel, to any kind of worker.

A worker must compute what the caller would. So the user's own modules travel by value, with the
state that they have, and a worker never reads them from their files.
"""

import io
import os
import pickle
import site
import sys
import threading
import uuid
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from importlib.machinery import EXTENSION_SUFFIXES, PathFinder
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any
from weakref import WeakKeyDictionary

import cloudpickle
from PIL import Image, ImageFile

from saltree._internal.files import source_digest
from saltree.errors import ClusterError

_INTERPRETER = uuid.uuid4().hex
#: In a worker, the job that was unpacked last, with its function.
_latest: "WeakKeyDictionary[Job, Any]" = WeakKeyDictionary()
_INSTALLED = (os.fspath(Path(os.__file__).parent), *site.getsitepackages())
_registering, _turn = threading.Lock(), threading.Condition()
#: In a worker's thread that is doing an item: the names of the caller's own modules.
_callers_modules: ContextVar[Collection[str] | None] = ContextVar("modules", default=None)
#: For each item at work in this process: its settings, and those to go back to.
_in_force: list[tuple["Settings", "Settings"]] = []


class _OwnImport(BaseException):
    """A worker was about to import a user's module. Their ``except Exception`` cannot hide it."""


class NotSentError(ClusterError):
    """Workers cannot run the code as the caller holds it."""

    def __str__(self) -> str:
        return f"cannot send your code to workers ({self.args[0]}); use jobs=1 and no scheduler="


class Job:
    """A function with the state that it has at this moment. Each worker gets it once."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        modules = own_modules()
        with _sent_by_value(modules.values()):
            self._code = dumps(function)
        self._module_names, self._settings = frozenset(modules), Settings.current()
        self._versions, self._process = _versions(), _process()

    def _function(self) -> Any:
        # Jobs share cloudpickle's one copy of a class. Unpacking resets it to this job's state.
        function = _latest.get(self)
        if function is None:
            if self._versions != _versions():
                raise ClusterError(
                    "a worker has another version of saltree or Python; install the same on all"
                )
            function = _loads(self._code)
            _latest.clear()
            _latest[self] = function
        return function

    def run(self, item: bytes) -> Any:
        """Do one item, as `dumps` has packed it."""
        is_caller = self._process == _process()  # in a cluster of threads
        imports = nullcontext() if is_caller else _refusing_own_imports(self._module_names)
        try:
            with self._settings.applied(), imports:
                return self._function()(_loads(item))
        except _OwnImport as error:
            raise NotSentError(
                f"a worker would have to import your module {error}, as for an import inside a "
                "function, or a function that is cached"
            ) from None


def _versions() -> tuple[Any, ...]:
    return source_digest(), sys.version_info[:2]


def _process() -> tuple[str, int]:
    return _INTERPRETER, os.getpid()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, part: Any) -> Any:
        if isinstance(part, Path) and not part.is_absolute():
            return _path, (os.fspath(part), os.getcwd())  # noqa: PTH109 (text, or it would recurse)
        if type(part).__name__ == "CPUDispatcher" and part.__module__ in own_modules():
            return _kernel, part.__reduce__()
        if isinstance(part, FunctionType) and _computes_names(part.__code__):
            module = part.__module__
            if module == "__main__" or module in own_modules():
                raise TypeError(f"{part.__name__} looks variables up by computed names")
        return super().reducer_override(part)


def _computes_names(code: CodeType) -> bool:
    """Whether code may use globals that it does not name, which cloudpickle would leave out."""
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    names = set(code.co_names)
    return "globals" in names or {"sys", "modules"} <= names or any(map(_computes_names, inner))


def _kernel(rebuild: Callable[..., Any], arguments: Any) -> Any:
    """Make a user's numba function anew, so that compiling it does not import their module."""
    kernel = rebuild(*arguments)
    kernel.py_func.__module__ = None
    return kernel


def _path(relative: str, folder: str) -> Path:
    """A worker that lacks the caller's working folder must not take its own for it."""
    return Path(relative if Path(folder).is_dir() else os.path.normpath(Path(folder, relative)))


def dumps(value: Any) -> bytes:
    try:
        _Pickler(stream := io.BytesIO()).dump(value)
    except Exception as error:  # the user's objects can raise anything
        raise NotSentError(str(error)) from error
    return stream.getvalue()


def _loads(data: bytes) -> Any:
    try:
        return pickle.loads(data)
    except Exception as error:
        raise NotSentError(f"a worker cannot unpack it: {error}") from error


def _is_own(name: str, file: object) -> bool:
    """Whether a module is the user's. An editable install is; compiled code cannot be copied."""
    return (
        isinstance(file, str)
        and Path(file).is_file()
        and not file.startswith(_INSTALLED)
        and not file.endswith(tuple(EXTENSION_SUFFIXES))
        and {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts)
        and name.partition(".")[0] not in ("saltree", "__main__", "__mp_main__")
    )


def own_modules() -> dict[str, ModuleType]:
    """Return the user's imported modules, but for the script, which always travels by value."""
    return {
        name: module
        for name, module in list(sys.modules.items())
        if type(module) is ModuleType
        and module.__name__ == name
        and _is_own(name, vars(module).get("__file__"))
    }


@contextmanager
def _sent_by_value(modules: Collection[ModuleType]) -> Iterator[None]:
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
            raise _OwnImport(name)


@contextmanager
def _refusing_own_imports(held: Collection[str]) -> Iterator[None]:
    """Stop a worker from importing the user's modules: its copy could differ from the caller's."""
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)
    for name in held:  # a worker that was spawned from the user's script has imported them
        sys.modules.pop(name, None)
    token = _callers_modules.set(held)
    try:
        yield
    finally:
        _callers_modules.reset(token)


@dataclass(frozen=True)
class Settings:
    """The settings of a whole process that change results."""

    folder: Path | None
    pixel_limit: int | None
    reads_truncated_images: bool

    @classmethod
    def current(cls) -> "Settings":
        folder = None
        with suppress(OSError):  # it has been removed
            folder = Path.cwd()
        return cls(folder, Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES)

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Hold these for a while. Threads that need others wait their turn."""
        with _turn:
            _turn.wait_for(lambda: not _in_force or _in_force[0][0] == self)
            _in_force.append(_in_force[0] if _in_force else (self, Settings.current()))
            self._set()
        try:
            yield
        finally:
            with _turn:
                _, before = _in_force.pop()
                if not _in_force:
                    before._set()
                    _turn.notify_all()

    def _set(self) -> None:
        Image.MAX_IMAGE_PIXELS = self.pixel_limit
        ImageFile.LOAD_TRUNCATED_IMAGES = self.reads_truncated_images
        if self.folder is not None:
            with suppress(OSError):  # absolute paths do without it
                os.chdir(self.folder)
