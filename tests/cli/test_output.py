import io
import sys
from pathlib import Path

import pytest

from saltree.errors import ImageError


def test_names_that_the_console_lacks_are_escaped(cli, monkeypatch):
    Path("images/猫.png").write_text("not a picture")
    out, err = (io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True) for _ in range(2))
    with monkeypatch.context() as console:
        console.setattr(sys, "stdout", out)
        console.setattr(sys, "stderr", err)
        cli("run images -o 图 --model soh")
    assert rb"Wrote 3 of 4 maps to \u56fe" in out.buffer.getvalue()
    assert rb"\u732b.png: not an image" in err.buffer.getvalue()


@pytest.mark.parametrize(
    ("message", "printed"),
    [
        ("pass write_masks=, or overwrite=True.", "pass --write-masks, or --overwrite."),
        ('use jobs=1 (fusion="max")', "use --jobs 1 (--fusion max)"),
        ("see runs/model= and model=soh/a.png", None),
        ("pass guide= or masks=", None),
    ],
)
def test_keywords_become_the_running_commands_options(cli, monkeypatch, message, printed):
    def fail(*arguments):
        raise ImageError(message)

    monkeypatch.setattr("saltree.batch.maps.encode_png", fail)
    error = cli("run images/a.png -o maps --model soh --jobs 1").err
    assert error.endswith(f"a.png: {printed or message}\n")


def test_a_run_counts_the_files_that_it_passed_over(cli):
    Path("images/notes.txt").write_text("hello")
    assert "to maps; passed over 1 other file(s)" in cli("run images -o maps --model soh").out


def test_the_demo_does_not_replace_a_photo(cli):
    assert "which saltree did not write" in cli("demo -o images/a.png").err
