"""The network `compact` in PyTorch, read from its two ONNX files and written to them."""

import json
from collections.abc import Iterator
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from recipes.compact.lessons import N_COMPONENTS
from recipes.compact.mobilenet import N_AT_16, N_AT_32, MobileNet
from saltree.training.decoder.network import (
    CELL,
    Block,
    Decoder,
    blank_picture,
    convolution,
    decoder_to_onnx,
    doubled,
    to_onnx,
)

SIDE, N_FEATURES = 288, 128

#: The root mean square at which weight decay holds the kernels. It sets how far a step turns them.
_KERNEL_SIZE = 0.12


class Encoder(nn.Module):
    """Two branches down to 1/32 of the size, attention there, and back up to 1/16.

    One branch is trained here. The other knows objects from a hundred times as many pictures.
    """

    def __init__(self) -> None:
        super().__init__()
        self.down16 = nn.Sequential(
            nn.Conv2d(3, 32, 4, stride=4, bias=False),
            nn.BatchNorm2d(32),
            nn.ReLU(inplace=True),
            convolution(32, 64, size=4, stride=2),
            _Residual(64),
            convolution(64, N_FEATURES, stride=2),
            _Residual(N_FEATURES),
            _Residual(N_FEATURES),
        )
        self.down32 = convolution(N_FEATURES, 192, stride=2)
        self.mobilenet = MobileNet()
        self.adapt16 = nn.Sequential(*_adapter(N_AT_16, N_FEATURES))
        self.adapt32 = nn.Sequential(nn.Dropout2d(0.1), *_adapter(N_AT_32, 192))
        self.at32 = nn.Sequential(*(Block(192, pool=1) for _ in range(3)), nn.LayerNorm(192))
        self.up16 = nn.Conv2d(192, N_FEATURES, 1)
        self.at16 = _Residual(N_FEATURES)

    def forward(self, pixels: Tensor) -> Tensor:
        """Take N x side x side x 3 values in 0-255, and give N x rows x columns x features."""
        tones = self.tones(pixels)
        side_fine, side_coarse = self.mobilenet(tones)
        fine = self.down16(tones)
        own, side = self.down32(fine), self.adapt32(side_coarse)
        # A random mix keeps the network from leaning on the branch that can learn by heart.
        share = torch.rand(len(own), 1, 1, 1, dtype=own.dtype) if self.training else 0.5
        coarse = self.at32((own + share * (side - own)).permute(0, 2, 3, 1)).permute(0, 3, 1, 2)
        fine = fine + self.adapt16(side_fine)
        features: Tensor = self.at16(fine + doubled(self.up16(coarse)))
        return features.permute(0, 2, 3, 1)

    @staticmethod
    def tones(pixels: Tensor) -> Tensor:
        return pixels.permute(0, 3, 1, 2).float() / 64 - 2


class Student(nn.Module):
    """The backbone, its decoder, and a head for the teacher's features that only training uses."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder()
        self.decoder = Decoder(N_FEATURES, n_blocks=1)
        self.head = nn.Linear(N_FEATURES, N_COMPONENTS)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return the features, the planes and the embedding, as the files do."""
        features = self.encoder(pixels)
        return features, *self.decoder(pixels, features)

    @classmethod
    def from_files(cls, backbone: Path) -> Self:
        """Read a backbone and the decoder beside it. The heads for training stay random."""
        student = cls()
        _read_weights(student.encoder, backbone)
        _read_weights(student.decoder, decoder_of(backbone))
        return student.eval()

    def to_files(self, training: dict[str, Any]) -> tuple[bytes, bytes]:
        """Return the ONNX files of the backbone and of its decoder."""
        pixels = {"pixels": blank_picture(SIDE)}
        backbone = to_onnx(self.encoder, pixels, ["features"], {"training": training})
        shape, digest = [SIDE // CELL, SIDE // CELL, N_FEATURES], sha256(backbone).hexdigest()
        described = {"name": "Compact", "shape": shape, "digest": digest}
        return backbone, decoder_to_onnx(self.decoder, SIDE, described, training)

    @torch.no_grad()
    def unfold_norms(self, pixels: Tensor) -> None:
        """Give the norms the statistics of these pictures, and leave the outputs as they are.

        A file has each norm folded into its convolution. Training divides by the statistics of
        a batch, which the norm's own scale and shift must then undo.
        """
        moments = {}

        def measure(norm: nn.Module, inputs: tuple[Tensor, ...]) -> None:
            moments[norm] = torch.var_mean(inputs[0], dim=(0, 2, 3))

        hooks = [norm.register_forward_pre_hook(measure) for _, norm in _normed(self)]
        self.eval()(pixels)
        for hook, (module, norm) in zip(hooks, _normed(self), strict=True):
            hook.remove()
            variance, mean = moments[norm]
            gain = _KERNEL_SIZE / module.weight.square().mean(dim=(1, 2, 3)).sqrt().clamp(min=1e-6)
            module.weight *= gain[:, None, None, None]
            norm.running_mean, norm.running_var = gain * mean, gain**2 * variance
            norm.weight.copy_((norm.running_var + norm.eps).sqrt() / gain)
            norm.bias += mean


def decoder_of(backbone: Path) -> Path:
    return backbone.with_stem(f"{backbone.stem}_decoder")


def training_record(backbone: Path) -> dict[str, Any]:
    """Return what a file says of its training."""
    (header,) = onnx.load(backbone).metadata_props
    return dict(json.loads(header.value)["training"])


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first = convolution(width, width)
        self.second = nn.Conv2d(width, width, 3, padding=1, bias=False)
        self.norm = nn.BatchNorm2d(width)

    def forward(self, x: Tensor) -> Tensor:
        result: Tensor = x + self.norm(self.second(self.first(x)))
        return result


def _adapter(inputs: int, outputs: int) -> tuple[nn.Module, nn.Module]:
    return nn.Conv2d(inputs, outputs, 1, bias=False), nn.BatchNorm2d(outputs)


def _normed(network: nn.Module) -> Iterator[tuple[Any, nn.BatchNorm2d]]:
    """Yield each convolution that a norm follows, with that norm."""
    for module, following in pairwise(network.modules()):
        if isinstance(following, nn.BatchNorm2d):
            yield module, following


@torch.no_grad()
def _read_weights(network: nn.Module, path: Path) -> None:
    graph = onnx.load(path).graph
    stored = {
        each.name.removesuffix(".float16"): torch.tensor(numpy_helper.to_array(each)).float()
        for each in graph.initializer
    }
    network.load_state_dict(stored, strict=False)
    # What the export has folded or transposed has lost its name, but its node tells the module.
    norms = dict(_normed(network))
    for node in graph.node:
        if node.op_type not in ("Conv", "MatMul") or node.input[1] not in stored:
            continue
        module: Any = network.get_submodule(_module_path(node.name))
        weight = stored[node.input[1]]
        module.weight.copy_(weight.T if node.op_type == "MatMul" else weight)
        if norm := norms.get(module):
            norm.weight.fill_((1 + norm.eps) ** 0.5)
            norm.bias.copy_(stored[node.input[2]])


def _module_path(node_name: str) -> str:
    """Turn "/down16/down16.4/first/first.0/Conv" into "down16.4.first.0"."""
    scopes = pairwise(node_name.split("/")[1:])
    return ".".join(scope for scope, inner in scopes if not inner.startswith(f"{scope}."))
