"""Rows as CSV, Markdown or aligned text, in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any


def to_csv(rows: Sequence[Mapping[str, Any]], first: Iterable[str] = ()) -> str:
    """Put an apostrophe before any text that a spreadsheet would run as a formula."""

    def cell(value: Any) -> Any:
        is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{value}" if is_formula else value

    names = list(dict.fromkeys([*first, *(name for row in rows for name in row)]))
    text = io.StringIO()
    # Quotes keep text in one cell even where the spreadsheet splits at semicolons.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(cell, names))
    writer.writerows([cell(row.get(name)) for name in names] for row in rows)
    return text.getvalue()


def to_markdown(lines: Sequence[Sequence[str]]) -> str:
    """The first line is the header."""

    def cell(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|~&$]", r"\\\g<0>", " ".join(text.split()))

    header, *body = ([cell(text) for text in line] for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in (header, ["---"] * len(header), *body))


def to_text(lines: Sequence[Sequence[str]]) -> str:
    """Align the first column left, and the others right."""
    first, *others = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "".join(
        "  ".join([line[0].ljust(first), *map(str.rjust, line[1:], others)]).rstrip() + "\n"
        for line in lines
    )
