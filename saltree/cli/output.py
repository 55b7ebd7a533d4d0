"""What commands print."""

import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from typer import Exit


def complain(problem: object) -> None:
    print(f"saltree: {problem}", file=sys.stderr)


def report_results(results: Iterable[Any], noun: str, folder: Path) -> None:
    """Name each failure as it comes, sum up, and set the exit status."""
    from saltree.batch import Failure

    counts: Counter[str] = Counter()
    for result in results:
        if isinstance(result, Failure):
            complain(result)
            counts["failed"] += 1
        else:
            counts["new" if result.is_new else "up to date"] += 1
    others = "".join(
        f"; {counts[kind]} {kind}" for kind in ("up to date", "failed") if counts[kind]
    )
    print(f"Wrote {counts['new']} of {counts.total()} {noun} to {folder}{others}")
    if counts["failed"]:
        raise Exit(1)


def print_scores(scores: Mapping[str, float]) -> None:
    from saltree._internal.tables import to_text
    from saltree.metrics import TITLES

    lines = [
        [TITLES.get(key, key), str(value) if isinstance(value, int) else f"{value:.4f}"]
        for key, value in scores.items()
    ]
    print(to_text(lines), end="")
