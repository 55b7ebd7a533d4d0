"""Rows as CSV, Markdown, LaTeX or aligned text, in which users' text stays text."""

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


def latex_text(text: str) -> str:
    """Escape text for a cell.

    Empty groups keep a row's first [ or * from the line break, and signs from joining in ligatures.
    """
    named = {"\\": "backslash", "~": "asciitilde", "^": "asciicircum"}
    named |= {"<": "less", ">": "greater", "|": "bar"}

    def escaped(match: re.Match[str]) -> str:
        return f"\\text{named[match[0]]}{{}}" if match[0] in named else f"\\{match[0]}"

    text = re.sub(r"[\\~^<>|&%$#_{}]", escaped, " ".join(text.split()))
    # LaTeX's default text font has no straight double quote.
    text = text.replace('"', r"\texttt{\char34}")
    return re.sub(r"^(?=[\[*(])|(?<=([-',]))(?=\1)|(?<=[!?`])(?=`)", "{}", text)


def to_latex(lines: Sequence[Sequence[str]]) -> str:
    """Set cells that are already LaTeX, with booktabs. The first line is the header."""
    header, *body = (" & ".join(line) + r" \\" for line in lines)
    begin = rf"\begin{{tabular}}{{l{'r' * (len(lines[0]) - 1)}}}"
    parts = [begin, r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
    return "\n".join(parts) + "\n"


def to_text(lines: Sequence[Sequence[str]]) -> str:
    """Align the first column left, and the others right."""
    first, *others = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "".join(
        "  ".join([line[0].ljust(first), *map(str.rjust, line[1:], others)]).rstrip() + "\n"
        for line in lines
    )
