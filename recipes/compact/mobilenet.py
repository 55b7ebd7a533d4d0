"""MobileNetV4-Conv-S, the branch of `compact` that has seen ImageNet and is never trained here.

D. Qin et al., "MobileNetV4: Universal models for the mobile ecosystem", 2024.
"""

from typing import Self

import torch
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_weights

N_AT_16, N_AT_32 = 96, 960

_REPOSITORY = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
#: The names of a block's convolutions in that repository, in the order in which they run.
_PARTS = "", ".dw_start", ".pw_exp", ".dw_mid", ".pw_proj"


class MobileNet(nn.Module):
    """Each norm is folded into its convolution."""

    def __init__(self) -> None:
        super().__init__()
        self.down16 = nn.Sequential(
            *_layer(3, 32, 3, stride=2),
            *_layer(32, 32, 3, stride=2),
            *_layer(32, 32, 1),
            *_layer(32, 96, 3, stride=2),
            *_layer(96, 64, 1),
            _Bottleneck(64, 192, 96, first=5, middle=5, stride=2),
            *(_Bottleneck(96, 192, 96, middle=3) for _ in range(4)),
            _Bottleneck(96, 384, N_AT_16, first=3),
        )
        self.down32 = nn.Sequential(
            _Bottleneck(N_AT_16, 576, 128, first=3, middle=3, stride=2),
            _Bottleneck(128, 512, 128, first=5, middle=5),
            _Bottleneck(128, 512, 128, middle=5),
            _Bottleneck(128, 384, 128, middle=5),
            *(_Bottleneck(128, 512, 128, middle=3) for _ in range(2)),
            *_layer(128, N_AT_32, 1),
        )
        self.requires_grad_(False)

    def forward(self, tones: Tensor) -> tuple[Tensor, Tensor]:
        """Take ``pixels / 64 - 2``, and give the features at 1/16 and at 1/32 of the size."""
        fine = self.down16(tones)
        return fine, self.down32(fine)

    @classmethod
    def pretrained(cls) -> Self:
        """Download the weights that Ross Wightman trained for timm."""
        from huggingface_hub import hf_hub_download
        from safetensors.torch import load_file

        stored, network = load_file(hf_hub_download(_REPOSITORY, "model.safetensors")), cls()
        blocks = sorted({".".join(key.split(".")[:3]) for key in stored if key[:6] == "blocks"})
        names = [("conv_stem", "bn1")] + [
            (f"{block}{part}.conv", f"{block}{part}.bn" if part else f"{block}.bn1")
            for block in blocks
            for part in _PARTS
            if f"{block}{part}.conv.weight" in stored
        ]
        modules = [each for each in network.modules() if isinstance(each, nn.Conv2d)]
        for module, (name, norm) in zip(modules, names, strict=True):
            mean, variance, scale, shift = (
                stored[f"{norm}.{key}"] for key in ("running_mean", "running_var", "weight", "bias")
            )
            module.weight, module.bias = fuse_conv_bn_weights(
                stored[f"{name}.weight"], None, mean, variance, 1e-5, scale, shift
            )
        # The first convolution takes over ImageNet's scaling of the colors.
        stem, (mean, deviation) = modules[0], torch.tensor([_MEAN, _DEVIATION])
        assert stem.bias is not None
        stem.bias += stem.weight.sum(dim=(2, 3)) @ ((128 / 255 - mean) / deviation)
        stem.weight *= (64 / 255 / deviation)[:, None, None]
        return network


class _Bottleneck(nn.Module):
    """`first` and `middle` are the sizes of two optional convolutions within each channel."""

    def __init__(
        self,
        inputs: int,
        width: int,
        outputs: int,
        first: int = 0,
        middle: int = 0,
        stride: int = 1,
    ) -> None:
        super().__init__()
        self.has_skip = stride == 1
        self.layers = nn.Sequential(
            *(_layer(inputs, inputs, first, groups=inputs)[:1] if first else []),
            *_layer(inputs, width, 1),
            *(_layer(width, width, middle, stride, groups=width) if middle else []),
            nn.Conv2d(width, outputs, 1),
        )

    def forward(self, x: Tensor) -> Tensor:
        result: Tensor = self.layers(x)
        return x + result if self.has_skip else result


def _layer(
    inputs: int, outputs: int, size: int, stride: int = 1, groups: int = 1
) -> list[nn.Module]:
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, groups=groups)
    return [convolution, nn.ReLU(inplace=True)]
