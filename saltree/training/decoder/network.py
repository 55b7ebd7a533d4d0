"""The decoder in PyTorch, and its ONNX file.

It turns pixels and a backbone's features into contours, saliency and embeddings.
"""

import copy
import io
import json
import warnings
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn
from torch.nn import functional

from saltree.backbones.network import FORMAT, N_EMBEDDING, PLANES, VERSION

#: The side of a cell of the context, in pixels.
CELL = 16

_WIDTH, _GUIDE = 128, 64

_HEAD = 32  # channels of a head of attention


class Decoder(nn.Module):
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


class Block(nn.Module):
    """A transformer block on N x rows x columns x channels. A convolution encodes the positions."""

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


def decoder_to_onnx(
    network: Decoder, side: int, backbone: dict[str, Any], training: dict[str, Any]
) -> bytes:
    """Return a decoder's file, with the records of its backbone and its training."""
    inputs = {"pixels": blank_picture(side), "features": torch.zeros(1, *backbone["shape"])}
    header = {"format": FORMAT, "version": VERSION, "backbone": backbone, "training": training}
    return to_onnx(network, inputs, ["planes", "embedding"], header)


def blank_picture(side: int) -> Tensor:
    return torch.zeros((1, side, side, 3), dtype=torch.uint8)


def to_onnx(
    network: nn.Module, inputs: dict[str, Tensor], outputs: list[str], header: dict[str, Any]
) -> bytes:
    """Return the file of a network for inputs of just these shapes."""
    # The tracing exporter is deprecated, but its successor needs a further package.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            copy.deepcopy(network).eval(),
            tuple(inputs.values()),
            traced := io.BytesIO(),
            input_names=list(inputs),
            output_names=outputs,
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(traced.getvalue())
    _store_as_float16(model.graph)
    helper.set_model_props(model, {"saltree": json.dumps(header)})
    return bytes(model.SerializeToString())


def _store_as_float16(graph: Any) -> None:
    """Store the matrices as float16. onnxruntime turns them into float32 as it loads them."""
    for weights in graph.initializer:
        if weights.data_type == onnx.TensorProto.FLOAT and len(weights.dims) > 1:
            name, halves = weights.name, numpy_helper.to_array(weights).astype(np.float16)
            weights.CopyFrom(numpy_helper.from_array(halves, f"{name}.float16"))
            cast = helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, cast)
