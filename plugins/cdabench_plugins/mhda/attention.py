"""MHDA's one attention operation, on a sparse graph or among all nodes.

Each layer takes one row of ``values`` per source, and a column of scores for each role. The logit
of an edge is the LeakyReLU of its target's score plus its source's.
"""

import math

import numpy as np
import torch
from numpy.random import Generator
from scipy.special import bdtr
from torch import Tensor, nn
from torch.nn.functional import leaky_relu, leaky_relu_

from cdabench import Ints
from cdabench_plugins.mhda.graphs import Graph
from cdabench_plugins.shared.attention import NEGATIVE_SLOPE, Edges, edge_softmax
from cdabench_plugins.shared.convolution import random_words
from cdabench_plugins.shared.dense import times

LEVELS = 2**16


class Survivors(nn.Module):
    """Dropout on bundles of parallel edges, which all carry the same message.

    Only the number of a bundle's edges that survive matters, and that is one binomial draw. The
    result is that number over its mean. Chances are rounded to multiples of 2^-16.
    """

    def __init__(self, counts: Ints, shape: tuple[int, ...], rate: float, rng: Generator) -> None:
        super().__init__()
        sizes, size_of = np.unique(counts, return_inverse=True)
        levels = (np.arange(LEVELS) + 0.5) / LEVELS
        quantiles = [
            bdtr(np.arange(size + 1), size, 1 - rate).searchsorted(levels) / (size * (1 - rate))
            for size in sizes.tolist()
        ]
        self._table = np.array(quantiles, dtype=np.float32).ravel()
        self._starts, self._shape, self._rng = size_of * LEVELS, shape, rng

    def forward(self, shares: Tensor) -> Tensor:
        size = math.prod(self._shape)
        draws = random_words(self._rng, 16 * size).view(np.uint16)[:size].reshape(self._shape)
        factors = self._table.take(self._starts + draws, mode="clip")
        return shares * torch.from_numpy(factors).to(shares)


class SparseAttention(nn.Module):
    """Attention along a graph's edges. A target that no edge reaches gets zeros.

    ``scored_as`` gives each target's row of ``scores``.
    """

    log_counts: Tensor
    ends: Tensor

    def __init__(self, graph: Graph, scored_as: Ints, rate: float, rng: Generator) -> None:
        super().__init__()
        counts, weights = (matrix.sorted_indices() for matrix in graph)
        self.edges = Edges(weights)
        self.weighted = bool((weights.data != 1).any())
        log_counts = torch.tensor(counts.data, dtype=torch.get_default_dtype()).log()
        self.register_buffer("log_counts", log_counts, persistent=False)
        # Where each edge finds its target's and its source's score, once they are flattened.
        ends = [2 * torch.tensor(scored_as)[self.edges.targets], 2 * self.edges.sources + 1]
        self.register_buffer("ends", torch.cat(ends), persistent=False)
        sizes = counts.data.astype(np.int64)
        self.dropout = Survivors(sizes, sizes.shape, rate, rng) if rate else nn.Identity()

    def forward(self, values: Tensor, scores: Tensor) -> Tensor:
        sums = scores.flatten().index_select(0, self.ends).view(2, -1).sum(0)
        logits = leaky_relu(sums, NEGATIVE_SLOPE) + self.log_counts
        shares = self.dropout(edge_softmax(logits, self.edges.targets, len(self.edges.starts)))
        return self.edges.total(values, shares * self.edges.entries if self.weighted else shares)


class CompleteAttention(nn.Module):
    """Attention to every node, where source j stands for ``counts[j]`` of them."""

    log_counts: Tensor
    scored_as: Tensor

    def __init__(self, counts: Ints, scored_as: Ints, rate: float, rng: Generator) -> None:
        super().__init__()
        log_counts = torch.tensor(counts, dtype=torch.get_default_dtype()).log()
        self.register_buffer("log_counts", log_counts, persistent=False)
        self.register_buffer("scored_as", torch.tensor(scored_as), persistent=False)
        self.expands = len(scored_as) > len(counts)
        shape = len(scored_as), len(counts)
        self.dropout = Survivors(counts, shape, rate, rng) if rate else nn.Identity()

    def forward(self, values: Tensor, scores: Tensor) -> Tensor:
        as_target, as_source = scores.T.contiguous()
        logits = leaky_relu_(as_target[:, None] + as_source, NEGATIVE_SLOPE) + self.log_counts
        shares = logits.softmax(1)
        if self.expands:
            shares = shares.index_select(0, self.scored_as)
        totals: Tensor = times(self.dropout(shares), values)
        return totals
