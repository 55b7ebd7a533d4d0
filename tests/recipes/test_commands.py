"""Each recipe finds what it imports from the package, and explains its arguments."""

import sys
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
COMMANDS = sorted(
    ".".join(path.relative_to(ROOT).with_suffix("").parts)
    for path in (ROOT / "recipes").rglob("*.py")
    if "def main(" in path.read_text()
)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_recipe_has_help(name, monkeypatch, capsys):
    for package in ("torch", "onnx", "cv2"):
        pytest.importorskip(package)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # which the benchmarks' helpers set on import
    monkeypatch.setattr(sys, "argv", [name, "--help"])
    with pytest.raises(SystemExit, match="0"):
        import_module(name).main()
    assert "positional arguments" in capsys.readouterr().out
