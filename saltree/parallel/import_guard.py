"""Imports that go round a job's copies of modules, as those by ``importlib`` or ``pickle`` do."""

import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from saltree.parallel.module_copies import ModuleCopies
from saltree.parallel.own_modules import own_among

_check: ContextVar[Callable[[str], None] | None] = ContextVar("check", default=None)
_imported_by_jobs: set[str] = set()


class _Finder:
    """Sees each import that would read a file, and acts only within `guarding_imports`."""

    @staticmethod
    def find_spec(name: str, path: Any, target: Any = None) -> None:
        if check := _check.get():
            check(name)


@contextmanager
def guarding_imports(held: Collection[str], copies: ModuleCopies) -> Iterator[None]:
    """Refuse to import afresh the modules that the caller holds, and note the user's others."""
    asked = set()

    def check(name: str) -> None:
        if name in held:
            copies.refuse(name, "your code loads it without an import statement")
        asked.add(name)

    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)
    token = _check.set(check)
    try:
        yield
    finally:
        _check.reset(token)
        _imported_by_jobs.update(own_among(asked))


def forget_imports() -> None:
    """Drop the user's modules that earlier jobs read from files, which may have changed."""
    for name in list(_imported_by_jobs):
        sys.modules.pop(name, None)
        _imported_by_jobs.discard(name)
