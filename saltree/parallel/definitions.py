"""How functions and classes are taken apart for pickling, and put together on a worker.

cloudpickle and numba give a class or kernel an id, and reuse what a process has under that id. A
long-lived worker would then mix the state of two jobs, so these make each definition anew.
"""

import sys
import uuid
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from functools import cached_property, lru_cache, partial, singledispatch
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NewType, ParamSpec, TypeVar

from cloudpickle.cloudpickle import _dynamic_class_reduce

from saltree.parallel.module_copies import variables_of
from saltree.parallel.own_modules import is_own

#: What ``__reduce__`` returns.
Reduction = tuple[Any, ...]

_CACHED_FUNCTION = type(lru_cache(abs))
_DISPATCHING_CODE = singledispatch(abs).__code__  # type: ignore[attr-defined]
_LABELS = ("__name__", "__qualname__", "__module__", "__doc__")
_CONTENTS = ("__defaults__", "__kwdefaults__", "__dict__")
_CLASS_HOOKS: tuple[str, ...] = ("__init_subclass__",)
_METACLASS_HOOKS = ("__prepare__", "__new__", "__init__")


class Call:
    """Unpickles as the result of a call."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._reduction = function, arguments

    def __reduce__(self) -> Reduction:
        return self._reduction


def has_own_module(definition: object) -> bool:
    return is_own(sys.modules.get(getattr(definition, "__module__", None) or ""))


def is_importable(definition: Any, name: str) -> bool:
    """Tell whether a worker finds this under its name, in a module that is not the user's."""
    found: Any = sys.modules.get(definition.__module__)
    for part in name.split("."):
        found = getattr(found, part, None)
    return found is definition and not has_own_module(definition)


def reduce_function(function: FunctionType, module: object, globals_: list[Call]) -> Reduction:
    """Take a function apart. `module` unpickles as its module, which `globals_` fill."""
    if function.__code__ is _DISPATCHING_CODE:
        return _new_dispatching_function, (dict(vars(function)["registry"]),)
    labels = {name: getattr(function, name) for name in _LABELS}
    contents = {name: getattr(function, name) for name in _CONTENTS}
    with suppress(NameError):  # from Python 3.14, reading them evaluates them
        contents["__annotations__"] = function.__annotations__
    arguments = function.__code__, module, function.__closure__, labels
    return _new_function, arguments, (globals_, contents), None, None, _fill_function


def _new_function(code: CodeType, module: ModuleType, closure: Any, labels: Any) -> FunctionType:
    function = FunctionType(code, variables_of(module), closure=closure)
    _set_attributes(function, labels)
    return function


def _new_dispatching_function(registry: dict[type, Any]) -> Any:
    function = singledispatch(registry[object])
    for cls, implementation in registry.items():
        function.register(cls, implementation)
    return function


def _fill_function(function: FunctionType, state: Any) -> None:
    _set_attributes(function, state[1])


def _set_attributes(target: object, attributes: dict[str, Any]) -> None:
    for name, value in attributes.items():
        setattr(target, name, value)


def reduce_cell(cell: CellType) -> Reduction:
    """Take a closure's cell apart, so that the functions that share it still do."""
    try:
        return _new_cell, (), {"cell_contents": cell.cell_contents}, None, None, _set_attributes
    except ValueError:  # it is empty
        return _new_cell, ()


def _new_cell() -> CellType:
    return CellType()


def reduce_class(cls: type) -> Reduction:
    """Take a class apart, with its attributes as they stand."""
    make, (*arguments, _, extra), state, _, _, fill = _dynamic_class_reduce(cls)
    hooks = [(base, _CLASS_HOOKS) for base in cls.__mro__[1:] if has_own_module(base)]
    metaclass: type = type(cls)
    hooks += [(base, _METACLASS_HOOKS) for base in metaclass.__mro__ if has_own_module(base)]
    members = {}
    if issubclass(cls, Enum):
        for name, member in cls.__members__.items():
            members[name] = {k: v for k, v in vars(member).items() if not k.endswith("_")}
    state = fill, state, members
    return _new_class, (make, (*arguments, None, extra), hooks), state, None, None, _fill_class


def _new_class(make: Callable[..., type], arguments: Any, hooks: Any) -> type:
    # What the user's hooks did when the class was defined is part of the state that is sent.
    hidden = [(c, name, vars(c)[name]) for c, names in hooks for name in names if name in vars(c)]
    for owner, name, _ in hidden:
        delattr(owner, name)
    cls = make(*arguments)
    for owner, name, hook in hidden:
        setattr(owner, name, hook)
    return cls


def _fill_class(cls: Any, state: Any) -> None:
    fill, attributes, members = state
    fill(cls, attributes)
    for name, variables in members.items():
        vars(cls[name]).update(variables)


def reduce_special(part: Any) -> Reduction | None:
    """Take apart the other things that pickle would refuse, or would not send as they are."""
    if isinstance(part, _CACHED_FUNCTION) and not is_importable(part, _name_of(part)):
        return _new_cached_function, (part.__wrapped__, part.cache_parameters())
    if type(part) is cached_property:
        return cached_property, (part.func,), {"attrname": part.attrname}
    if type(part) is TypeVar and has_own_module(part):
        return partial(TypeVar, bound=part.__bound__), (part.__name__, *part.__constraints__)
    if type(part) is ParamSpec and has_own_module(part):
        return ParamSpec, (part.__name__,)
    if type(part) is NewType and has_own_module(part):
        return NewType, (_name_of(part), part.__supertype__)
    if type(part).__name__ == "TypeAliasType" and has_own_module(part):
        return type(part), (part.__name__, part.__value__)
    if str(type(part).__module__).startswith("numba.") and hasattr(type(part), "_set_uuid"):
        return _reduce_kernel(part)
    if type(part) is object or _is_stateless(part):
        return _reduce_marker(part)
    return None


def _is_stateless(part: object) -> bool:
    return type(part).__bases__ == (object,) and getattr(part, "__dict__", None) == {}


def _reduce_marker(marker: object) -> Reduction | None:
    """Send a library's marker, such as that for "not given", by name: a copy would not be it."""
    home = sys.modules.get(type(marker).__module__)
    for module in list(sys.modules.values()) if type(marker) is object else [home]:
        if type(module) is ModuleType:
            for name, value in list(vars(module).items()):
                if value is marker and not is_own(module):
                    return getattr, (module, name)
    return None


def _name_of(part: object) -> str:
    return getattr(part, "__name__", "")


def _new_cached_function(function: Callable[..., Any], options: Any) -> Any:
    return lru_cache(**options)(function)


def _reduce_kernel(kernel: Any) -> Reduction:
    function = kernel.py_func
    if is_importable(kernel, function.__name__):
        return getattr, (sys.modules[kernel.__module__], function.__name__)
    _check_compiled_constants(kernel)
    return _new_kernel, (type(kernel), function, kernel._reduce_states())


def _check_compiled_constants(kernel: Any) -> None:
    """Refuse a kernel that holds a global's old value, since a worker would compile the new one."""
    from numba.core import ir

    variables = kernel.py_func.__globals__
    for compiled in kernel.overloads.values():
        for block in getattr(compiled.type_annotation, "blocks", {}).values():
            for used in (step.value for step in block.find_insts(ir.Assign)):
                is_plain = isinstance(used, ir.Global) and isinstance(used.value, int | float | str)
                if is_plain and repr(variables.get(used.name, used.value)) != repr(used.value):
                    raise TypeError(f"{used.name} has changed since numba compiled it in")


def _new_kernel(cls: Any, function: Any, state: dict[str, Any]) -> Any:
    function.__module__ = None  # or numba imports the module of that name
    return cls._rebuild(**state | {"uuid": str(uuid.uuid4())})
