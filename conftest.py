"""Examples in docstrings skip without the optional packages that they need."""

from importlib.util import find_spec

import pytest

NEEDS = {
    "saltree.builders.object_tree.object_contours": "onnx",
    "saltree.builders.object_tree.object_tree": "onnx",
    "saltree.cues.dino.pool_dino": "onnx",
    "saltree.io.geometric.to_pyg": "torch_geometric",
    "saltree.io.geometric.load_dataset": "torch_geometric",
    "saltree.training.decoder.train.train_decoder": "torch onnx",
}

if not (find_spec("torch") and find_spec("onnx")):
    _IMPORT_THEM = ("export", "loop", "losses", "network", "optimizer")
    collect_ignore = [f"saltree/training/decoder/{name}.py" for name in _IMPORT_THEM]


def pytest_runtest_setup(item):
    for package in NEEDS.get(item.name, "").split():
        pytest.importorskip(package)
