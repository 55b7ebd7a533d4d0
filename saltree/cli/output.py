"""What commands print."""

import io
import re
import sys
from collections.abc import Mapping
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


def run_plan(context: Context, plan: Any, how: dict[str, Any], noun: str, output: Path) -> None:
    """Run a plan, name each failure as it comes, sum up, and set the exit status."""
    from saltree.batch.results import remarks
    from saltree.parallel import Failure

    done = []
    for result in plan.results(**how):
        if isinstance(result, Failure):
            complain(result, context)
        else:
            done.append(result)
    for remark in remarks(done):
        print(remark, file=sys.stderr)
    if output.is_dir() or len(plan) > 1:
        n_new, others = sum(result.is_new for result in done), plan.passed_over
        counts = {"up to date": len(done) - n_new, "failed": len(plan) - len(done)}
        rest = "".join(f"; {count} {kind}" for kind, count in counts.items() if count)
        if others:
            rest += f"; passed over {len(others)} other file(s), such as {others[0]}"
        print(f"Wrote {n_new} of {len(plan)} {noun} to {output}{rest}")
    elif done:
        print("Wrote" if done[0].is_new else "Up to date:", *plan.outputs)
    if len(done) < len(plan):
        raise Exit(1)


def print_scores(scores: Mapping[str, float]) -> None:
    from saltree._internal.tables import to_text
    from saltree.metrics import TITLES

    lines = [
        [TITLES.get(key, key), str(value) if isinstance(value, int) else f"{value:.4f}"]
        for key, value in scores.items()
    ]
    print(to_text(lines), end="")
