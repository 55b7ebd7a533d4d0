"""Messages and progress, on standard error."""

import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def complain(problem: object) -> None:
    print(f"saltree: {problem}", file=sys.stderr)


def progress(results: Iterable[T], total: int) -> Iterable[T]:
    """Show a progress bar, if someone is watching."""
    if total < 2 or not sys.stderr.isatty():
        return results
    from rich.console import Console
    from rich.progress import track

    return track(results, "", total, console=Console(stderr=True), transient=True)
