"""Model files name the shipped networks and do not hold them, so those must never change."""

from hashlib import sha256
from importlib.resources import files

import pytest

DIGESTS = {
    "compact.onnx": "22d516c90675cada",
    "compact_decoder.onnx": "ae73b0b93d3d6677",
    "dino_decoder.onnx": "40f94983e7b43b88",
}


@pytest.mark.parametrize("name", DIGESTS)
def test_a_network_keeps_its_weights_under_its_name(name):
    contents = files("saltree.backbones").joinpath("weights", name).read_bytes()
    assert sha256(contents).hexdigest().startswith(DIGESTS[name])
