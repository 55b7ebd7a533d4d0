"""Rows as CSV, Markdown, LaTeX or aligned text, in which users' text stays text."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
# Beside ASCII, pdfLaTeX can set these without any package. Its default font lacks the gaps.
_LATIN = "¡-ª¬-º¼-ÏÑ-Ýß-ïñ-ýÿ-ăĆ-ďĒ-ėĚ-ĥĨ-ĭİ-ķĹ-ľŁ-ňŌ-ťŨ-űŴ-žȘ-ț\u2013\u2014\u2018\u2019“”†‡…←-↓"


class Bold(str):
    """A cell that stands out. In plain text it gets a star."""

    __slots__ = ()


def _marked(cell: str, form: str) -> str:
    return form % cell if isinstance(cell, Bold) else cell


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
        escaped = re.sub(r"[\\`*_\[\]<>|~&$]", r"\\\g<0>", " ".join(text.split()))
        return f"**{escaped}**" if isinstance(text, Bold) else escaped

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

    text = unicodedata.normalize("NFC", " ".join(text.split()))
    text = re.sub(r"[\\~^<>|&%$#_{}]", escaped, text)
    text = re.sub(f"[^ -~{_LATIN}{_GREEK}]+|[{_GREEK}]", _beyond_latin, text)
    # LaTeX's default text font has no straight double quote.
    text = text.replace('"', r"\texttt{\char34}")
    return re.sub(r"^(?=[\[*(])|(?<=([-',]))(?=\1)|(?<=[!?`])(?=`)", "{}", text)


def _beyond_latin(match: re.Match[str]) -> str:
    """Set Greek as mathematics. Other scripts stop pdfLaTeX, so it gets their code points."""
    if (text := match[0]) in _GREEK:
        name = unicodedata.name(text).split()[-1].replace("LAMDA", "LAMBDA")
        return f"$\\{name.title() if text.isupper() else name.lower()}$"
    codes = "".join(f"[U+{ord(each):04X}]" for each in text)
    if not text.isprintable() or "\N{REPLACEMENT CHARACTER}" in text:  # these stop LuaLaTeX too
        return codes
    # Only XeLaTeX and LuaLaTeX have \Umathchar.
    return rf"\ifdefined\Umathchar {text}\else{codes}\fi{{}}"


def to_latex(lines: Sequence[Sequence[str]], groups: Sequence[str] = ()) -> str:
    """Set cells that are already LaTeX, with booktabs. The first line is the header.

    Above it, the titles of `groups` share all columns but the first.
    """
    rows = ([_marked(cell, r"\textbf{%s}") for cell in line] for line in lines)
    header, *body = (" & ".join(row) + r" \\" for row in rows)
    if groups:
        n = (len(lines[0]) - 1) // len(groups)
        titles = "".join(rf" & \multicolumn{{{n}}}{{c}}{{{title}}}" for title in groups)
        rules = (rf"\cmidrule(lr){{{k}-{k + n - 1}}}" for k in range(2, len(lines[0]) + 1, n))
        header = f"{titles} \\\\\n{' '.join(rules)}\n{header}"
    begin = rf"\begin{{tabular}}{{l{'r' * (len(lines[0]) - 1)}}}"
    parts = [begin, r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
    return "\n".join(parts) + "\n"


def to_text(lines: Sequence[Sequence[str]]) -> str:
    """Align the first column left, and the others right."""
    lines = [[_marked(cell, "*%s") for cell in line] for line in lines]
    first, *others = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "".join(
        "  ".join([line[0].ljust(first), *map(str.rjust, line[1:], others)]).rstrip() + "\n"
        for line in lines
    )
