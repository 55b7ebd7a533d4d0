"""Which modules are the user's own: all but the standard library, installed ones and saltree.

An editable install is the user's own, since its files change without a new version.
"""

import importlib.metadata
import importlib.util
import os
import sys
from collections.abc import Iterable
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from types import ModuleType

_STANDARD_LIBRARY = Path(os.__file__).parent


def is_own(module: object) -> bool:
    """Tell whether this is a module of the user's. Compiled ones are not: they cannot be copied."""
    if not isinstance(module, ModuleType):
        return False
    # Not vars(), which would wake a lazily loaded module.
    variables = ModuleType.__getattribute__(module, "__dict__")
    name, file = variables.get("__name__", ""), variables.get("__file__")
    package = name.partition(".")[0]
    if package == "__main__":
        return True
    if package == "saltree" or str(file).endswith(tuple(EXTENSION_SUFFIXES)):
        return False
    parent = sys.modules.get(package)
    if package != name and hasattr(parent, "__file__") and parent.__file__ and not is_own(parent):  # type: ignore[union-attr]
        return False
    places = [file] if file else list(variables.get("__path__", ()))
    if not places:
        return package not in sys.stdlib_module_names and package not in sys.builtin_module_names
    return not all(_is_installed(str(place), package) for place in places)


def is_in_own_package(name: str) -> bool:
    """Tell whether an import of `name` would reach the user's files, without importing it."""
    package = name.partition(".")[0]
    if package in sys.modules:
        return is_own(sys.modules[package])
    spec = importlib.util.find_spec(package)
    if spec is None or package == "saltree":
        return False
    places = [spec.origin] if spec.has_location else spec.submodule_search_locations or []
    return not all(_is_installed(str(place), package) for place in places)


def own_among(names: Iterable[str]) -> set[str]:
    """Return those of the names under which a module of the user's is imported."""
    return {name for name in names if is_own(sys.modules.get(name))}


@cache
def _is_installed(place: str, package: str) -> bool:
    path = Path(place)
    if not {"site-packages", "dist-packages"}.isdisjoint(path.parts):
        return True
    if path.is_relative_to(_STANDARD_LIBRARY):
        return True
    # As after pip install --target.
    roots = [each.parent for each in (path, *path.parents) if each.stem == package]
    return any(package in _installed_in(root) for root in roots)


@cache
def _installed_in(folder: Path) -> set[str]:
    records = importlib.metadata.distributions(path=[str(folder)])
    installed = [each for each in records if each.read_text("RECORD")]
    return {Path(file.parts[0]).stem for each in installed for file in each.files or ()}
