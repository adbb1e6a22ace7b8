"""The graph convolution, and a dropout that is cheap on a CPU."""

import math

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor, nn

from cdabench_plugins.shared.dense import times
from cdabench_plugins.shared.sparse import Blocks, Groups, Sparse

_BITS_OF_BYTES = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1)


def uniform(bound: float, *shape: int) -> nn.Parameter:
    """Draw a parameter uniformly between ``-bound`` and ``bound``."""
    return nn.Parameter(torch.empty(shape).uniform_(-bound, bound))


def glorot(inputs: int, outputs: int) -> nn.Parameter:
    """Draw a weight matrix by Glorot's uniform rule."""
    return uniform(math.sqrt(6 / (inputs + outputs)), inputs, outputs)


class GraphConvolution(nn.Module):
    """``graph @ features @ weight`` in the cheaper order, with no bias.

    Weights start uniform within ``bound``, or else by Glorot's rule.
    """

    def __init__(self, inputs: int, outputs: int, bound: float | None = None) -> None:
        super().__init__()
        self.weight = glorot(inputs, outputs) if bound is None else uniform(bound, inputs, outputs)

    def forward(self, graph: Sparse | Tensor, features: Blocks | Sparse | Tensor) -> Tensor:
        inputs, outputs = self.weight.shape
        if isinstance(features, Tensor) and inputs < outputs:
            return times(_product(graph, features), self.weight)
        return _product(graph, _product(features, self.weight))


def _product(matrix: Blocks | Sparse | Tensor, dense: Tensor) -> Tensor:
    return times(matrix, dense) if isinstance(matrix, Tensor) else matrix @ dense


class Dropout(nn.Module):
    """Dropout from raw random bits, which cost a small part of torch's Bernoulli draws.

    The rate is rounded to a multiple of 2^-16, and must be below 1.
    """

    def __init__(self, rate: float, rng: Generator) -> None:
        super().__init__()
        self._threshold = min(round(rate * 2**16), 2**16 - 1)
        self._scale = np.float32(2**16 / (2**16 - self._threshold))
        self._masks_of_bytes = _BITS_OF_BYTES * self._scale
        self._rng = rng

    @property
    def active(self) -> bool:
        """Whether anything is dropped."""
        return self.training and self._threshold > 0

    def forward(self, features: Tensor) -> Tensor:
        if not self.active:
            return features
        mask = self.mask(tuple(features.shape), features.device)
        return features * mask if features.requires_grad else mask.mul_(features)

    def entries(self, matrix: Sparse) -> Sparse:
        """Drop entries of a sparse matrix; its zeros need no draw."""
        return matrix.scaled(self.mask((matrix.entries,), matrix.device)) if self.active else matrix

    def totals(self, features: Tensor, groups: Groups) -> Tensor:
        """Drop from each node's copy of its group's row, and add up each group's copies."""
        if not self.active:
            return features * groups.counts
        mask = self.mask((groups.nodes, features.shape[1]), features.device)
        return features * groups.total(mask)

    def mask(self, shape: tuple[int, ...], device: torch.device) -> Tensor:
        """Draw 0 for a dropped value and ``1 / (1 - rate)`` for a kept one."""
        size = math.prod(shape)
        if self._threshold == 2**15:
            octets = random_words(self._rng, size).view(np.uint8)
            mask = self._masks_of_bytes.take(octets, axis=0).ravel()[:size]
        else:
            kept = random_words(self._rng, 16 * size).view(np.uint16)[:size] >= self._threshold
            mask = kept.astype(np.float32)
            mask *= self._scale
        return torch.from_numpy(mask.reshape(shape)).to(device, torch.get_default_dtype())


def random_words(rng: Generator, bits: int) -> NDArray[np.uint64]:
    """Draw at least this many random bits."""
    return rng.integers(2**64, size=-(-bits // 64), dtype=np.uint64)
