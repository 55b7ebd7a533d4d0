"""What commands print."""

import io
import re
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from typer import Context, Exit

# A whole word, so that a path such as runs/model=soh stays as it is.
_KEYWORD = re.compile(
    r"""(?<![^\s(])(?<!--set )(\w+)=(True|False|[\d.]*\d|"[\w-]+"|'\w+')?(?=[,;:.)]*(?:\s|$))"""
)
# Options that are given once for each value.
_FLAGS = {"cues": "cue", "layers": "layer"}


def escape_what_cannot_be_printed() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def complain(problem: object, context: Context) -> None:
    """Print the library's message, with the running command's options for its keywords."""
    flags = {flag for each in context.command.params for flag in (*each.opts, *each.secondary_opts)}

    def as_option(match: re.Match[str]) -> str:
        name, value = _FLAGS.get(match[1], match[1].replace("_", "-")), match[2]
        flag = f"--no-{name}" if value == "False" else f"--{name}"
        if flag not in flags:
            return match[0]
        return flag if value in (None, "True", "False") else f"{flag} " + value.strip("\"'")

    print(f"saltree: {_KEYWORD.sub(as_option, str(problem))}", file=sys.stderr)


def report_results(
    context: Context, results: Iterable[Any], passed_over: Sequence[Path], noun: str, folder: Path
) -> None:
    """Name each failure as it comes, then the empty results, sum up, and set the exit status."""
    from saltree.batch.results import remarks
    from saltree.parallel import Failure

    done = []
    counts: Counter[str] = Counter()
    for result in results:
        if isinstance(result, Failure):
            complain(result, context)
            counts["failed"] += 1
        else:
            counts["new" if result.is_new else "up to date"] += 1
            done.append(result)
    for remark in remarks(done):
        print(remark, file=sys.stderr)
    others = "".join(
        f"; {counts[kind]} {kind}" for kind in ("up to date", "failed") if counts[kind]
    )
    if passed_over:
        others += f"; passed over {len(passed_over)} other file(s), such as {passed_over[0]}"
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
