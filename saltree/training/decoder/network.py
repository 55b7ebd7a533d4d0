"""The decoder: from pixels and a backbone's features to contours, saliency and embeddings."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from saltree.backbones.decoder import N_EMBEDDING, PLANES, SIDE

#: The side of a cell of the context, in pixels, and how many of them span the picture.
CELL = 16
CELLS = SIDE // CELL

_WIDTH, _HEADS, _GUIDE = 128, 4, 64


class Network(nn.Module):
    """`context` reads the features of the whole picture, and guides `detail` over the pixels.

    `detail` is convolutional, so training can run it on a window, for a third of the cost.
    """

    def __init__(self, n_features: int) -> None:
        super().__init__()
        self.context = Context(n_features)
        self.detail = Detail()

    def forward(self, pixels: Tensor, features: Tensor) -> tuple[Tensor, Tensor]:
        """Take N x SIDE x SIDE x 3 bytes and N x rows x columns x features."""
        guide, _, embedding = self.context(features)
        return self.detail(pixels, guide).sigmoid(), embedding


class Context(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self, n_features: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(n_features))
        self.register_buffer("deviation", torch.ones(n_features))
        self.dropout = nn.Dropout2d(0.1)
        self.project = nn.Conv2d(n_features, _WIDTH, 1)
        self.blocks = nn.Sequential(_Block(), _Block(), _Block())
        self.norm = nn.LayerNorm(_WIDTH)
        self.guide = nn.Conv2d(_WIDTH, 4 * _GUIDE, 1)
        self.saliency_head = nn.Conv2d(_WIDTH, 16, 1)
        self.embedding_head = nn.Conv2d(_WIDTH, 4 * N_EMBEDDING, 1)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return the guide at 1/8 of the size, rough saliency at 1/4, and the embedding at 1/8."""
        x = (features - self.mean.to(features.dtype)) / self.deviation.to(features.dtype)
        x = self.project(self.dropout(x.permute(0, 3, 1, 2)))
        if x.shape[2:] != (CELLS, CELLS):
            x = functional.interpolate(x, (CELLS, CELLS), mode="bilinear")
        x = self.norm(self.blocks(x.permute(0, 2, 3, 1))).permute(0, 3, 1, 2)
        return (
            functional.pixel_shuffle(self.guide(x), 2),
            functional.pixel_shuffle(self.saliency_head(x), 4),
            functional.pixel_shuffle(self.embedding_head(x), 2),
        )


class _Block(nn.Module):
    """A transformer block on N x rows x columns x channels, which a convolution gives places."""

    def __init__(self) -> None:
        super().__init__()
        self.local = nn.Conv2d(_WIDTH, _WIDTH, 3, padding=1, groups=_WIDTH)
        self.attend = nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 3 * _WIDTH))
        self.mix = nn.Linear(_WIDTH, _WIDTH)
        self.think = nn.Sequential(
            nn.LayerNorm(_WIDTH),
            nn.Linear(_WIDTH, 2 * _WIDTH),
            nn.ReLU(),
            nn.Linear(2 * _WIDTH, _WIDTH),
        )

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.local(x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        query, key, value = self.attend(x).chunk(3, dim=3)
        # Keys and values of 2 x 2 cells make attention four times cheaper.
        key, value = (
            functional.avg_pool2d(each.permute(0, 3, 1, 2), 2).permute(0, 2, 3, 1)
            for each in (key, value)
        )
        query, key, value = (
            each.reshape(len(x), -1, _HEADS, _WIDTH // _HEADS).transpose(1, 2)
            for each in (query, key, value)
        )
        # Written out, since PyTorch's fused attention is several times slower on a CPU.
        mixed = (query @ (key * key.shape[3] ** -0.5).transpose(2, 3)).softmax(dim=3) @ value
        x = x + self.mix(mixed.transpose(1, 2).reshape(x.shape))
        result: Tensor = x + self.think(x)
        return result


class Detail(nn.Module):
    """A U-shaped network at 1/2, 1/4 and 1/8 of the size, which gives logits at the full size."""

    def __init__(self) -> None:
        super().__init__()
        self.down2 = _convolution(3, 16, size=4, stride=2)
        self.down4 = nn.Sequential(_convolution(16, 32, size=4, stride=2), _convolution(32, 32))
        self.down8 = _convolution(32, _GUIDE, size=4, stride=2)
        self.at8 = nn.Sequential(_convolution(_GUIDE, _GUIDE), _convolution(_GUIDE, _GUIDE))
        self.up4 = nn.Conv2d(_GUIDE, 32, 1)
        self.at4 = nn.Sequential(_convolution(32, 32), _convolution(32, 32))
        self.up2 = nn.Conv2d(32, 16, 1)
        self.at2 = nn.Sequential(_convolution(16, 16), _convolution(16, 16))
        self.head = nn.Conv2d(16, 4 * len(PLANES), 3, padding=1)

    def forward(self, pixels: Tensor, guide: Tensor) -> Tensor:
        half = self.down2(pixels.permute(0, 3, 1, 2).to(guide.dtype) / 64 - 2)
        quarter = self.down4(half)
        x = self.down8(quarter) + guide
        x = _doubled(self.up4(x + self.at8(x))) + quarter
        x = _doubled(self.up2(x + self.at4(x))) + half
        return functional.pixel_shuffle(self.head(x + self.at2(x)), 2)


def _convolution(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, padding=1, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def _doubled(x: Tensor) -> Tensor:
    return functional.interpolate(x, scale_factor=2.0, mode="bilinear")
