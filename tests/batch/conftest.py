import pytest

from tests import pictures


@pytest.fixture
def data(tmp_path, monkeypatch):
    """Work in a folder that holds images/ and masks/."""
    monkeypatch.chdir(tmp_path)
    pictures.write_data_set(tmp_path, 3)
