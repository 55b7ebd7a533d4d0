from types import SimpleNamespace

import pytest
from PIL import Image

from saltree.cli import main
from tests import pictures


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a command line in a folder that holds images/ and masks/."""
    monkeypatch.chdir(tmp_path)
    for folder in ("images", "masks"):
        (tmp_path / folder).mkdir()
    for seed, name in enumerate("abc"):
        picture, mask = pictures.scene(seed=seed)
        Image.fromarray(picture).save(f"images/{name}.png")
        Image.fromarray(mask).save(f"masks/{name}.png")

    def run(line):
        with pytest.raises(SystemExit) as stop:
            main(line.split())
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stop.value.code, out=out, err=err)

    return run
