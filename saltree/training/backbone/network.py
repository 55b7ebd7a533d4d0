"""The network of the backbone `Compact`, and the whole that learns from the teacher."""

from hashlib import sha256
from typing import Any

from torch import Tensor, nn

from saltree.backbones.compact import SIDE, Compact
from saltree.training.backbone.lessons import N_COMPONENTS
from saltree.training.decoder.export import blank_picture, decoder_to_onnx, to_onnx
from saltree.training.decoder.layers import Block, convolution, doubled
from saltree.training.decoder.network import CELL, Network

N_FEATURES = 128


class Encoder(nn.Module):
    """Convolutions down to 1/32 of the size, attention there, and back up to 1/16."""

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
        self.at32 = nn.Sequential(*(Block(192, pool=1) for _ in range(3)), nn.LayerNorm(192))
        self.up16 = nn.Conv2d(192, N_FEATURES, 1)
        self.at16 = _Residual(N_FEATURES)

    def forward(self, pixels: Tensor) -> Tensor:
        """Take N x side x side x 3 values in 0-255, and give N x rows x columns x features."""
        fine = self.down16(pixels.permute(0, 3, 1, 2).float() / 64 - 2)
        coarse = self.at32(self.down32(fine).permute(0, 2, 3, 1)).permute(0, 3, 1, 2)
        features: Tensor = self.at16(fine + doubled(self.up16(coarse)))
        return features.permute(0, 2, 3, 1)


class Student(nn.Module):
    """The backbone, its decoder, and a head for the teacher's features that only training uses."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder()
        self.decoder = Network(N_FEATURES, n_blocks=1)
        self.head = nn.Linear(N_FEATURES, N_COMPONENTS)

    def to_files(self, training: dict[str, Any]) -> tuple[bytes, bytes]:
        """Return the ONNX files of the backbone and of its decoder."""
        pixels = {"pixels": blank_picture(SIDE)}
        backbone = to_onnx(self.encoder, pixels, ["features"], {"training": training})
        shape, digest = [SIDE // CELL, SIDE // CELL, N_FEATURES], sha256(backbone).hexdigest()
        described = {"name": Compact.__name__, "shape": shape, "digest": digest}
        return backbone, decoder_to_onnx(self.decoder, SIDE, described, training)


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first = convolution(width, width)
        self.second = nn.Conv2d(width, width, 3, padding=1, bias=False)
        self.norm = nn.BatchNorm2d(width)
        nn.init.constant_(self.norm.weight, 0.2)  # near the identity, which learns sooner

    def forward(self, x: Tensor) -> Tensor:
        result: Tensor = x + self.norm(self.second(self.first(x)))
        return result
