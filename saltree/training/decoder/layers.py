"""The layers that the decoder and the backbone `Compact` are made of."""

from torch import Tensor, nn
from torch.nn import functional

_HEAD = 32  # channels of a head of attention


class Block(nn.Module):
    """A transformer block on N x rows x columns x channels, which a convolution gives places."""

    def __init__(self, width: int, pool: int) -> None:
        super().__init__()
        self.pool = pool
        self.local = nn.Conv2d(width, width, 3, padding=1, groups=width)
        self.attend = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.mix = nn.Linear(width, width)
        self.think = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, 2 * width),
            nn.ReLU(),
            nn.Linear(2 * width, width),
        )

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.local(x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        query, key, value = self.attend(x).chunk(3, dim=3)
        if self.pool > 1:  # keys and values of several cells make attention cheaper
            key, value = (
                functional.avg_pool2d(each.permute(0, 3, 1, 2), self.pool).permute(0, 2, 3, 1)
                for each in (key, value)
            )
        query, key, value = (
            each.reshape(len(x), -1, x.shape[3] // _HEAD, _HEAD).transpose(1, 2)
            for each in (query, key, value)
        )
        # Written out, since PyTorch's fused attention is several times slower on a CPU.
        mixed = (query @ (key * key.shape[3] ** -0.5).transpose(2, 3)).softmax(dim=3) @ value
        x = x + self.mix(mixed.transpose(1, 2).reshape(x.shape))
        result: Tensor = x + self.think(x)
        return result


def convolution(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, padding=1, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def doubled(x: Tensor) -> Tensor:
    return functional.interpolate(x, scale_factor=2.0, mode="bilinear")
