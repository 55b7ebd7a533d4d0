import sys
from types import SimpleNamespace

import pytest

from saltree.cli import main
from tests import pictures


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a command line in a folder that holds images/ and masks/."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", list(sys.path))  # --cue adds to it
    pictures.write_data_set(tmp_path, 3)

    def run(line):
        with pytest.raises(SystemExit) as stop:
            main(line.split())
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stop.value.code, out=out, err=err)

    return run
