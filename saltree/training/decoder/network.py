"""The decoder: from pixels and a backbone's features to contours, saliency and embeddings."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from saltree.backbones.network import N_EMBEDDING, PLANES
from saltree.training.decoder.layers import Block, convolution, doubled

#: The side of a cell of the context, in pixels.
CELL = 16

_WIDTH, _GUIDE = 128, 64


class Network(nn.Module):
    """`context` reads the features of the whole picture, and guides `detail` over the pixels.

    `detail` is convolutional, so training can run it on a window, for a third of the cost.
    """

    def __init__(self, n_features: int, n_blocks: int = 3) -> None:
        super().__init__()
        self.context = Context(n_features, n_blocks)
        self.detail = Detail()

    def forward(self, pixels: Tensor, features: Tensor) -> tuple[Tensor, Tensor]:
        """Take N x side x side x 3 bytes and N x rows x columns x features."""
        guide, _, embedding = self.context(features, pixels.shape[1] // CELL)
        return self.detail(pixels, guide).sigmoid(), embedding

    def detail_in_windows(
        self, windows: Tensor, corners: list[tuple[int, int]], guide: Tensor
    ) -> Tensor:
        """Return the logits of windows of pixels, which start at these cells of their pictures."""
        size = 2 * windows.shape[1] // CELL
        guides = [
            own[2 * top : 2 * top + size, 2 * left : 2 * left + size]
            for own, (top, left) in zip(guide.permute(0, 2, 3, 1), corners, strict=True)
        ]
        logits: Tensor = self.detail(windows, torch.stack(guides).permute(0, 3, 1, 2))
        return logits.contiguous().float()


class Context(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self, n_features: int, n_blocks: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(n_features))
        self.register_buffer("deviation", torch.ones(n_features))
        self.dropout = nn.Dropout2d(0.1)
        self.project = nn.Conv2d(n_features, _WIDTH, 1)
        self.blocks = nn.Sequential(*(Block(_WIDTH, pool=2) for _ in range(n_blocks)))
        self.norm = nn.LayerNorm(_WIDTH)
        self.guide = nn.Conv2d(_WIDTH, 4 * _GUIDE, 1)
        self.saliency_head = nn.Conv2d(_WIDTH, 16, 1)
        self.embedding_head = nn.Conv2d(_WIDTH, 4 * N_EMBEDDING, 1)

    def forward(self, features: Tensor, cells: int) -> tuple[Tensor, Tensor, Tensor]:
        """Return the guide at 1/8 of the size, rough saliency at 1/4, and the embedding at 1/8."""
        x = (features - self.mean.to(features.dtype)) / self.deviation.to(features.dtype)
        x = self.project(self.dropout(x.permute(0, 3, 1, 2)))
        if x.shape[2:] != (cells, cells):
            x = functional.interpolate(x, (cells, cells), mode="bilinear")
        x = self.norm(self.blocks(x.permute(0, 2, 3, 1))).permute(0, 3, 1, 2)
        return (
            functional.pixel_shuffle(self.guide(x), 2),
            functional.pixel_shuffle(self.saliency_head(x), 4),
            functional.pixel_shuffle(self.embedding_head(x), 2),
        )


class Detail(nn.Module):
    """A U-shaped network at 1/2, 1/4 and 1/8 of the size, which gives logits at the full size."""

    def __init__(self) -> None:
        super().__init__()
        self.down2 = convolution(3, 16, size=4, stride=2)
        self.down4 = nn.Sequential(convolution(16, 32, size=4, stride=2), convolution(32, 32))
        self.down8 = convolution(32, _GUIDE, size=4, stride=2)
        self.at8 = nn.Sequential(convolution(_GUIDE, _GUIDE), convolution(_GUIDE, _GUIDE))
        self.up4 = nn.Conv2d(_GUIDE, 32, 1)
        self.at4 = nn.Sequential(convolution(32, 32), convolution(32, 32))
        self.up2 = nn.Conv2d(32, 16, 1)
        self.at2 = nn.Sequential(convolution(16, 16), convolution(16, 16))
        self.head = nn.Conv2d(16, 4 * len(PLANES), 3, padding=1)

    def forward(self, pixels: Tensor, guide: Tensor) -> Tensor:
        half = self.down2(pixels.permute(0, 3, 1, 2).to(guide.dtype) / 64 - 2)
        quarter = self.down4(half)
        x = self.down8(quarter) + guide
        x = doubled(self.up4(x + self.at8(x))) + quarter
        x = doubled(self.up2(x + self.at4(x))) + half
        return functional.pixel_shuffle(self.head(x + self.at2(x)), 2)
