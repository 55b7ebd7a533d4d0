"""The progress bar."""

import sys
from collections.abc import Iterable, Iterator
from typing import TextIO, TypeVar

T = TypeVar("T")


def with_progress(results: Iterable[T], total: int) -> Iterator[T]:
    """Pass results through, with a bar on standard error if someone is watching."""
    if total < 2 or not (_is_terminal(sys.stderr) or "ipykernel" in sys.modules):
        yield from results
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    # Redirected, what the caller prints into a file would end up beside the bar.
    options = {"transient": True, "redirect_stdout": _is_terminal(sys.stdout)}
    with Progress(*columns, console=Console(stderr=True), **options) as bar:  # type: ignore[arg-type]
        yield from bar.track(results, total)


def _is_terminal(stream: TextIO | None) -> bool:
    """A program without a console, as under pythonw, has no streams."""
    return stream is not None and stream.isatty()
