"""Examples in docstrings skip without the optional packages that they need."""

import pytest

NEEDS = {
    "saltree.cues.dino.pool_dino": "onnx",
    "saltree.io.geometric.to_pyg": "torch_geometric",
    "saltree.io.geometric.load_dataset": "torch_geometric",
}


def pytest_runtest_setup(item):
    if item.name in NEEDS:
        pytest.importorskip(NEEDS[item.name])
