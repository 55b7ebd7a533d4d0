import importlib
import sys
import textwrap
from pathlib import Path

import pytest

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 100}


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


@pytest.fixture(scope="package")
def client():
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(params=["local", "dask"])
def where(request):
    """The keywords that choose each kind of worker."""
    if request.param == "local":
        return {"jobs": 2}
    return {"scheduler": request.getfixturevalue("client")}


@pytest.fixture
def write_module(tmp_path, monkeypatch):
    """Write a module of the user's, and import it."""
    folder, names = tmp_path / "code", set()
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(name, code, *, load=True):
        path = folder / f"{name.replace('.', '/')}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(code))
        if name not in names:  # another test may have imported a module of this name
            sys.modules.pop(name, None)
        names.update({name, name.partition(".")[0]})
        importlib.invalidate_caches()
        return importlib.import_module(name) if load else None

    yield write
    for name in names:
        sys.modules.pop(name, None)
