import errno
import runpy

import numba
import pytest
from numba.core.caching import IndexDataCacheFile

SOURCE = "from saltree._internal.jit import kernel\n@kernel\ndef add(x):\n    return x + {}\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Define the kernel as a new process would. Return its result, and whether it was cached."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "loop.py").write_text(SOURCE.format(1))

    def run():
        add = runpy.run_path(str(tmp_path / "loop.py"), run_name=__name__)["add"]
        return add(1), bool(add.stats.cache_hits)

    return run


def flip(data):
    middle = len(data) // 2
    return data[:middle] + bytes(byte ^ 255 for byte in data[middle:][:64]) + data[middle + 64 :]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-40], flip])
def test_a_damaged_cache_heals(run, tmp_path, suffix, damage):
    run()
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert [run(), run()] == [(2, False), (2, True)]


@pytest.mark.parametrize("step", ["_save_index", "_save_data"])
def test_a_full_disk_costs_only_time_and_revives_no_old_code(run, tmp_path, monkeypatch, step):
    def fail(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    run()
    (tmp_path / "loop.py").write_text(SOURCE.format(10))
    with monkeypatch.context() as full:
        full.setattr(IndexDataCacheFile, step, fail)
        assert run() == (11, False)
    assert [run(), run()] == [(11, False), (11, True)]
