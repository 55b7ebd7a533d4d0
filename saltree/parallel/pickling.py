"""Pickling the user's code by value, with the variables that it names, as they stand.

``cloudpickle.register_pickle_by_value`` is not enough. It acts on the whole process, sends all of
a module or fails, parts a module from its functions' globals, and misses imports in functions.
"""

import io
import marshal
import os
import pickle
import sys
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.util import resolve_name
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import cloudpickle

from saltree._internal.files import cause
from saltree.parallel import definitions
from saltree.parallel.bytecode import Mentions, mentions
from saltree.parallel.definitions import Call, Reduction, has_own_module, is_importable
from saltree.parallel.module_copies import (
    ModuleCopies,
    ModuleCopy,
    NotSentError,
    NotSentInterrupt,
    set_importable,
    set_unsent,
    set_variable,
    variables_of,
)
from saltree.parallel.own_modules import is_in_own_package, is_own

_HEADER = ("__name__", "__package__", "__file__")
_IMPORT_RECORDS = {*_HEADER, "__builtins__", "__cached__", "__loader__", "__spec__", "__path__"}


@dataclass
class Message:
    """A value on either side of its journey."""

    value: Any
    #: The functions and classes that travel by value, in the same order on both sides.
    definitions: list[Any]
    copies: ModuleCopies = field(default_factory=ModuleCopies)
    environment_variables: set[str] = field(default_factory=set)
    has_relative_path: bool = False


def dumps(value: Any, known: Sequence[Any] = ()) -> tuple[bytes, Message]:
    """Pickle a value. `known` are the definitions that the other side has from earlier messages."""
    stream = io.BytesIO()
    pickler = _CodePickler(stream, known)
    try:
        pickler.dump(value)
        # Code sent later may name an attribute of a module sent earlier.
        while attributes := pickler.remaining_attributes():
            pickler.dump(attributes)
        pickler.dump(None)
        sent = Message(value, list(pickler.definitions.values()))
        sent.environment_variables = pickler.environment_variables
        sent.has_relative_path = pickler.has_relative_path
        pickler.dump((sent.definitions, pickler.copies, sent.has_relative_path))
    except Exception as error:  # a user's __reduce__ can raise anything
        raise NotSentError(cause(error)) from error
    return stream.getvalue(), sent


def loads(data: bytes, known: Sequence[Any] = (), own_modules: Collection[str] = ()) -> Message:
    """Unpickle a value, and refuse to take any part of it from the files of `own_modules`."""

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, index: int) -> Any:
            return known[index]

        def find_class(self, module: str, name: str) -> Any:
            if module in own_modules:
                raise pickle.UnpicklingError(f"{module}.{name} is pickled as a mere name")
            return super().find_class(module, name)

    unpickler = Unpickler(io.BytesIO(data))
    try:
        value = unpickler.load()
        while unpickler.load() is not None:
            pass
        made, copies, has_relative_path = unpickler.load()
    except NotSentInterrupt as error:
        raise NotSentError(str(error)) from None
    except Exception as error:
        raise NotSentError(f"it does not unpickle: {cause(error)}") from error
    return Message(value, made, copies, has_relative_path=has_relative_path)


class _Namespace:
    """A module's variables in the caller. Unpickles as its `ModuleCopy`, as yet empty."""

    def __init__(self, variables: dict[str, Any], copies: Call) -> None:
        self.variables, self._copies = variables, copies
        #: For each name that is sent, the call that sets it.
        self.sent: dict[str, Call] = {}

    def names(self) -> list[str]:
        return [name for name in list(self.variables) if name not in _IMPORT_RECORDS]

    def __reduce__(self) -> Reduction:
        header = {name: self.variables[name] for name in _HEADER if name in self.variables}
        if "__path__" in self.variables:
            header["__path__"] = list(self.variables["__path__"])
        return ModuleCopy, (self._copies, header, self.names())


class _ValuePickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles the user's functions and classes by value, but nothing of their modules."""

    def __init__(self, stream: Any, known: Sequence[Any] = ()) -> None:
        self._known = {id(each): index for index, each in enumerate(known)}
        super().__init__(stream)
        self.definitions: dict[int, Any] = {}
        self.has_relative_path = False

    def persistent_id(self, part: Any) -> int | None:
        return self._known.get(id(part))

    def reducer_override(self, part: Any) -> Any:
        kind = type(part)
        if kind is FunctionType:
            if is_importable(part, part.__qualname__):
                return NotImplemented
            self.definitions[id(part)] = part
            return definitions.reduce_function(part, *self._module_and_globals(part))
        if issubclass(kind, type):
            by_name = not has_own_module(part) and super().reducer_override(part)
            if by_name is NotImplemented or (by_name and len(by_name) == 2):
                return by_name
            self.definitions[id(part)] = part
            return definitions.reduce_class(part)
        if issubclass(kind, ModuleType) and (is_own(part) or kind is ModuleCopy):
            return _itself, (self._module(part),)
        if kind is CodeType:
            return marshal.loads, (marshal.dumps(part),)
        if kind is CellType:
            return definitions.reduce_cell(part)
        if part is os.environ:  # it may hold secrets
            return getattr, (os, "environ")
        if issubclass(kind, Path) and not part.is_absolute():
            self.has_relative_path = True
        return definitions.reduce_special(part) or NotImplemented

    def _module_and_globals(self, function: FunctionType) -> tuple[object, list[Call]]:
        return None, []

    def _module(self, module: ModuleType) -> object:
        return None


class _CodePickler(_ValuePickler):
    """Also pickles the variables of the user's modules that the code names."""

    def __init__(self, stream: Any, known: Sequence[Any]) -> None:
        super().__init__(stream, known)
        self.copies = Call(ModuleCopies)
        self.environment_variables: set[str] = set()
        self._namespaces: dict[int, _Namespace] = {}
        self._modules: dict[int, ModuleType] = {}
        self._names: set[str] = set()

    def remaining_attributes(self) -> list[Call]:
        calls = []
        for module in list(self._modules.values()):
            namespace = self._module(module)
            calls += self._variables(namespace, self._names - namespace.sent.keys())
        return calls

    def _namespace(self, variables: dict[str, Any]) -> _Namespace:
        return self._namespaces.setdefault(id(variables), _Namespace(variables, self.copies))

    def _module(self, module: ModuleType) -> _Namespace:
        self._modules[id(module)] = module
        return self._namespace(variables_of(module))

    def _module_and_globals(self, function: FunctionType) -> tuple[object, list[Call]]:
        variables = function.__globals__
        home = sys.modules.get(variables.get("__name__", ""))
        if getattr(home, "__dict__", None) is variables and not is_own(home):
            return home, []
        used, namespace = mentions(function.__code__), self._namespace(variables)
        self._names |= used.names
        self.environment_variables |= used.environment_variables
        names = namespace.names() if used.computes_globals else used.globals
        imported = _import_own(used, variables.get("__package__"))
        calls = [Call(set_importable, self.copies, *entry) for entry in imported.items()]
        at_hand = [*imported.values(), *(variables.get(name) for name in names)]
        return namespace, calls + self._variables(namespace, names) + self._reached(at_hand, used)

    def _reached(self, values: list[Any], used: Mentions) -> list[Call]:
        """Return the attributes that a function may take from the modules among the values."""
        calls, seen = [], set()
        while values:
            module = values.pop()
            if id(module) in seen or not is_own(module):
                continue
            seen.add(id(module))
            namespace = self._module(module)
            if "__getattr__" in namespace.variables:
                for name in sorted(used.names - namespace.variables.keys()):
                    with suppress(Exception):  # the user's hook can raise anything
                        calls.append(self._variable(namespace, name, getattr(module, name)))
            names = namespace.names() if used.computes_attributes else used.names
            calls += self._variables(namespace, names)
            values += [namespace.variables.get(name) for name in used.names]
        return calls

    def _variables(self, namespace: _Namespace, names: Iterable[str]) -> list[Call]:
        present = sorted((namespace.variables.keys() & names) - _IMPORT_RECORDS)
        return [self._variable(namespace, name, namespace.variables[name]) for name in present]

    def _variable(self, namespace: _Namespace, name: str, value: Any) -> Call:
        if name not in namespace.sent:
            try:
                _ValuePickler(SimpleNamespace(write=id)).dump(value)
                namespace.sent[name] = Call(set_variable, namespace, name, value)
            except Exception as error:  # no harm, unless the code comes to use it
                namespace.sent[name] = Call(set_unsent, namespace, name, cause(error))
        return namespace.sent[name]


def _import_own(used: Mentions, package: str | None) -> dict[str, ModuleType | str]:
    """Do a function's imports of the user's modules. Return each module, or why it failed."""
    modules: dict[str, ModuleType | str] = {}
    for name, taken, level in used.imports:
        if level and not package:
            continue
        full = resolve_name("." * level + name, package)
        if not is_in_own_package(full):
            continue
        try:
            __import__(full, fromlist=taken)
        except (Exception, SystemExit) as error:  # the function may never come to this import
            modules[full] = f"importing it gave {error!r}"
        else:
            modules |= {each: sys.modules[each] for each in (full, full.partition(".")[0])}
    return modules


def _itself(value: Any) -> Any:
    return value
