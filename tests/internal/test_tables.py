"""Users' text stays text in a LaTeX table."""

import re

from hypothesis import given
from hypothesis import strategies as st

from saltree._internal.tables import latex_text

NAMED = {"backslash": "\\", "asciitilde": "~", "asciicircum": "^"}
NAMED |= {"less": "<", "greater": ">", "bar": "|"}


@given(st.text("ab\\{}$&#^_~%<>|[*-", max_size=12))
def test_latex_prints_a_cell_as_it_was_given(text):
    cell = latex_text(text)
    tokens = re.findall(r"\\text(\w+?)\{\}|\\([&%$#_{}])|\{\}|([ab[*-])|(.)", cell)
    assert not any(active for *_, active in tokens)
    assert "".join(NAMED.get(name, "") + sign + plain for name, sign, plain, _ in tokens) == text
    assert not cell.startswith(("[", "*"))
    assert "--" not in cell


def test_latex_joins_no_signs_into_others():
    assert latex_text("a'' ,, !` ?``") == "a'{}' ,{}, !{}` ?{}`{}`"
    assert latex_text('"a') == r"\texttt{\char34}a"
