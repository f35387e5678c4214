"""dlib's face recognition network, run by torch. dlib itself takes one face at a time, however many it is given."""

import re
from collections.abc import Iterator
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from foveal.vision.arrays import Array, Pixels
from foveal.vision.models import device

MEAN_COLOUR = (122.782, 117.001, 104.298)
BLOCK_STRIDES = (1, 1, 1, 2, 1, 1, 1, 2, 1, 1, 2, 1, 1, 2)
# A layer's name, what its kind writes next, and the version of its tensor of parameters.
LAYER = re.compile(rb"(?:\x05con_4|\x07affine_|\x04fc_2\x01\x80\x02\x00\x01)\x01\x02")


def _parameters(content: bytes) -> Iterator[Array]:
    """Each layer's numbers. Four sizes come first, each as its length and then its bytes."""
    position = 0
    while layer := LAYER.search(content, position):
        position, sizes = layer.end(), []
        for _ in range(4):
            end = position + 1 + content[position]
            sizes.append(int.from_bytes(content[position + 1 : end], "little"))
            position = end
        yield np.frombuffer(content, "<f4", prod(sizes), position)
        position += 4 * prod(sizes)


class DlibNetwork:
    def __init__(self, path: Path) -> None:
        import torch

        layers = [torch.tensor(each, device=device()) for each in _parameters(path.read_bytes())]
        if len(layers) != 4 * len(BLOCK_STRIDES) + 3:
            raise ValueError(f"{path.name} is not dlib's face recognition network")
        self.projection, self.convolutions = layers[-1].view(-1, 128), []
        for index, (filters, affine) in enumerate(zip(layers[:-1:2], layers[1::2], strict=True)):
            (scale, shift), side = affine.chunk(2), 3 if index else 7
            weight = filters[: -len(scale)].view(len(scale), -1, side, side) * scale[:, None, None, None]
            bias = filters[-len(scale) :] * scale + shift
            self.convolutions.append((weight.contiguous(memory_format=torch.channels_last), bias))

    def __call__(self, crops: Pixels) -> Array:
        import torch
        from torch.nn import functional

        def convolve(maps: Any, index: int, stride: int) -> Any:
            return functional.conv2d(maps, *self.convolutions[index], stride, int(stride == 1))

        pixels = torch.from_numpy((crops - np.array(MEAN_COLOUR, np.float32)) / 256).to(device()).permute(0, 3, 1, 2)
        maps = functional.max_pool2d(convolve(pixels, 0, 2).relu_(), 3, 2)
        for block, stride in enumerate(BLOCK_STRIDES):
            branch = convolve(convolve(maps, 2 * block + 1, stride).relu_(), 2 * block + 2, 1)
            if stride > 1:
                # dlib adds tensors of different shapes as if both were padded with zeros.
                maps = functional.avg_pool2d(maps, 2)
                branch = functional.pad(branch, (0, maps.shape[3] - branch.shape[3]) * 2)
                maps = functional.pad(maps, (0, 0, 0, 0, 0, branch.shape[1] - maps.shape[1]))
            maps = (branch + maps).relu_()
        return np.asarray((maps.mean((2, 3)) @ self.projection).cpu().numpy())
