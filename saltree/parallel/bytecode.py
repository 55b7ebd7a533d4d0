"""What a function's code may reach, read from its instructions."""

import dis
from dataclasses import dataclass, field
from functools import lru_cache
from types import CodeType

_GLOBAL_ACCESS = {"LOAD_GLOBAL", "LOAD_NAME", "DELETE_GLOBAL", "LOAD_FROM_DICT_OR_GLOBALS"}


@dataclass
class Mentions:
    """The names in a function, and in the functions and classes that it defines."""

    globals: set[str] = field(default_factory=set)
    #: Globals, attributes, and strings that could be names.
    names: set[str] = field(default_factory=set)
    strings: set[str] = field(default_factory=set)
    #: Each import's module, the names taken from it, and its number of leading dots.
    imports: list[tuple[str, tuple[str, ...], int]] = field(default_factory=list)

    @property
    def computes_globals(self) -> bool:
        return not self.globals.isdisjoint({"globals", "eval", "exec"})

    @property
    def computes_attributes(self) -> bool:
        lookups = {"getattr", "hasattr", "vars", "dir", "__dict__", "getmembers"}
        return self.computes_globals or not self.names.isdisjoint(lookups)

    @property
    def environment_variables(self) -> set[str]:
        return set() if self.names.isdisjoint({"environ", "getenv"}) else self.strings


@lru_cache(maxsize=1024)
def mentions(code: CodeType) -> Mentions:
    """Read a function's code. The result is shared, so leave it as it is."""
    found = Mentions()
    _read(code, found)
    found.names |= found.strings
    return found


def _read(code: CodeType, found: Mentions) -> None:
    found.names.update(code.co_names)
    steps = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
    for index, step in enumerate(steps):
        if step.opname in _GLOBAL_ACCESS:
            found.globals.add(step.argval)
        elif step.opname == "IMPORT_NAME":
            level, taken = steps[index - 2].argval, steps[index - 1].argval
            found.imports.append((step.argval, taken or (), level))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            _read(constant, found)
        for part in constant if isinstance(constant, tuple | frozenset) else [constant]:
            if isinstance(part, str) and part.isidentifier():
                found.strings.add(part)
