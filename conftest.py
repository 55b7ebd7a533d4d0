"""Examples in docstrings skip without the optional packages that they need."""

from importlib.util import find_spec

import pytest

NEEDS = {
    "saltree.cues.network.pool_dino": "onnx",
    "saltree.io.bridges.pyg.to_pyg": "torch_geometric",
    "saltree.io.bridges.pyg.load_dataset": "torch_geometric",
}

if not (find_spec("torch") and find_spec("onnx")):
    collect_ignore = ["saltree/training/backbone", "saltree/training/decoder"]


def pytest_runtest_setup(item):
    for package in NEEDS.get(item.name, "").split():
        pytest.importorskip(package)
