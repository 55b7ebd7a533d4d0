"""What commands print: scores, and on standard error messages and progress."""

import sys
from collections.abc import Iterable, Mapping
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


def print_scores(scores: Mapping[str, float]) -> None:
    from saltree.metrics import TITLES

    for key, value in scores.items():
        title = TITLES.get(key, key.replace("_", " "))
        print(f"{title:22}{value:7}" if isinstance(value, int) else f"{title:22}{value:7.4f}")
