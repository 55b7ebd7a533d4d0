"""The one way in which a function and its items travel, to any kind of worker."""

import io
import os
import pickle
import sys
import uuid
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any
from weakref import WeakKeyDictionary

import cloudpickle

from saltree._internal.source import source_digest
from saltree.errors import ClusterError
from saltree.parallel.own_modules import OwnImport, own_modules, refusing_own_imports, sent_by_value
from saltree.parallel.settings import Settings

_INTERPRETER = uuid.uuid4().hex
#: In a worker, the job that was unpacked last, with its function.
_latest: "WeakKeyDictionary[Job, Any]" = WeakKeyDictionary()


class NotSentError(ClusterError):
    """Workers cannot run the code as the caller holds it."""

    def __str__(self) -> str:
        return f"cannot send your code to workers ({self.args[0]}); use jobs=1 and no scheduler="


class Job:
    """A function with the state that it has at this moment. Each worker gets it once."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        modules = own_modules()
        with sent_by_value(modules.values()):
            self._code = dumps(function)
        self._module_names, self._settings = frozenset(modules), Settings.current()
        self._versions, self._process = _versions(), _process()

    def _function(self) -> Any:
        # cloudpickle keeps one copy of a class for all jobs, so each sets its state again in turn.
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
        imports = nullcontext() if is_caller else refusing_own_imports(self._module_names)
        try:
            with self._settings.applied(), imports:
                return self._function()(_loads(item))
        except OwnImport as error:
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
    """cloudpickle sends only the globals that a function spells out."""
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
