"""Examples in docstrings skip without the optional packages that they need."""

from pathlib import Path

import pytest

NEEDS = {
    "saltree.training.decoder.train.train_decoder": "torch onnx",
    "saltree.cues.network.pool_dino": "onnx",
    "saltree.io.bridges.pyg.to_pyg": "torch_geometric",
    "saltree.io.bridges.pyg.load_dataset": "torch_geometric",
}

# These modules import PyTorch. The only example among them is in train.py, which does not.
collect_ignore = [
    str(path)
    for path in Path(__file__).parent.glob("saltree/training/decoder/*.py")
    if path.stem != "train"
] + ["saltree/io/bridges/pyg_data.py"]


def pytest_runtest_setup(item):
    for package in NEEDS.get(item.name, "").split():
        pytest.importorskip(package)
