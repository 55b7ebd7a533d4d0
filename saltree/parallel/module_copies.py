"""The copies of the user's modules in which a job runs on a worker.

They never enter ``sys.modules``, so no other job can see them, and they end with their job.
"""

import builtins
from collections.abc import Mapping, Sequence
from importlib.util import resolve_name
from types import ModuleType
from typing import Any, NoReturn

from saltree.errors import ClusterError

_NOT_NAMED = "your code reaches it by a computed name"


class NotSentError(ClusterError):
    """Workers cannot run the code as the caller holds it."""

    def __init__(self, why: str) -> None:
        super().__init__(why)
        self.why = why

    def __str__(self) -> str:
        return f"cannot send your code to workers ({self.why}); use jobs=1 and no scheduler="


class NotSentInterrupt(BaseException):
    """Stops an item, past the user's ``except Exception``, before it writes a result."""


class ModuleCopies:
    """What the copies of one message share."""

    def __init__(self) -> None:
        #: What an import statement finds: a module, or why it was not sent.
        self.importable: dict[str, ModuleType | str] = {}
        #: The first thing that was needed and not sent. Kept, since the user's code may catch it.
        self.lacking: str | None = None

    def refuse(self, name: str, why: str) -> NoReturn:
        self.lacking = self.lacking or f"{name}: {why}"
        raise NotSentInterrupt(self.lacking)

    def import_module(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        """Stand in for ``__import__``."""
        full = resolve_name("." * level + name, (globals or {}).get("__package__"))
        # The interpreter's own imports pass a list, and then look in sys.modules.
        if full not in self.importable or fromlist == []:
            return __import__(full, fromlist=fromlist or ())
        module = self.importable[full]
        if not fromlist and not isinstance(module, str):
            module = self.importable[full.partition(".")[0]]
        return self.refuse(full, module) if isinstance(module, str) else module


class ModuleCopy(ModuleType):
    """The part of a module that was sent. To ask for any other part stops the job."""

    __slots__ = ("_saltree_copies", "_saltree_unsent")

    def __init__(self, copies: ModuleCopies, header: dict[str, Any], names: list[str]) -> None:
        super().__init__(str(header.get("__name__")))
        self._saltree_copies = copies
        self._saltree_unsent = dict.fromkeys(names, _NOT_NAMED)
        own_builtins = _Builtins(vars(builtins), __import__=copies.import_module)
        own_builtins.module = self
        for name in names:
            own_builtins.pop(name, None)  # or a builtin would pass for the variable that hides it
        variables_of(self).update(header, __builtins__=own_builtins)

    def __getattr__(self, name: str) -> Any:
        _refuse_if_unsent(self, name)
        raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")

    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        for name in self._saltree_unsent:
            _refuse_if_unsent(self, name)
        return variables_of(self)


class _Builtins(dict[str, Any]):
    """Python looks here for a global that its module lacks."""

    module: ModuleCopy

    def __missing__(self, name: str) -> Any:
        _refuse_if_unsent(self.module, name)
        raise KeyError(name)


def _refuse_if_unsent(module: ModuleCopy, name: str) -> None:
    if name in module._saltree_unsent:
        module._saltree_copies.refuse(f"{module.__name__}.{name}", module._saltree_unsent[name])


def variables_of(module: ModuleType) -> dict[str, Any]:
    variables: dict[str, Any] = vars(ModuleType)["__dict__"].__get__(module)
    return variables


def set_variable(module: ModuleCopy, name: str, value: Any) -> None:
    variables_of(module)[name] = value
    module._saltree_unsent.pop(name, None)


def set_unsent(module: ModuleCopy, name: str, why: str) -> None:
    module._saltree_unsent[name] = why


def set_importable(copies: ModuleCopies, name: str, module: ModuleType | str) -> None:
    copies.importable[name] = module
