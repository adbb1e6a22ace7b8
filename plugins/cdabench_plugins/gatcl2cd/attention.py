"""The GATv2 layer (Brody et al., 2022), without a vector in memory for every edge."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from cdabench_plugins.shared.attention import Edges, edge_softmax
from cdabench_plugins.shared.convolution import Dropout
from cdabench_plugins.shared.pairs import linear

CHUNK_VALUES = 2**18
"""How many values of the edges exist at once: few enough to stay in the processor's cache."""


class Gatv2(nn.Module):
    """Turns (nodes, width) into (nodes, heads, width). A node that no edge reaches gets zeros."""

    def __init__(self, width: int, heads: int, negative_slope: float, dropout: Dropout) -> None:
        super().__init__()
        initialise = partial(nn.init.xavier_normal_, gain=math.sqrt(2))
        self.source = linear(width, heads * width, initialise)
        self.target = linear(width, heads * width, initialise)
        self.direction = nn.Parameter(initialise(torch.empty(1, heads, width))[0])
        self.negative_slope = negative_slope
        self.dropout = dropout

    def forward(self, edges: Edges, features: Tensor) -> Tensor:
        features = self.dropout(features)
        sources = self.source(features).unflatten(1, self.direction.shape)
        targets = self.target(features).unflatten(1, self.direction.shape)
        logits = _EdgeLogits.apply(sources, targets, self.direction, edges, self.negative_slope)
        by_head = logits.T.contiguous() + edges.entries.log()
        heads = [
            edges.total(values, self.dropout(edge_softmax(head, edges.targets, len(features))))
            for head, values in zip(by_head, sources.transpose(0, 1).contiguous(), strict=True)
        ]
        return torch.stack(heads, 1)


class _EdgeLogits(torch.autograd.Function):
    """``direction . LeakyReLU(source + target)`` for each edge and head, a chunk at a time."""

    @staticmethod
    def forward(
        context: Any,
        sources: Tensor,
        targets: Tensor,
        direction: Tensor,
        edges: Edges,
        slope: float,
    ) -> Tensor:
        context.save_for_backward(sources, targets, direction)
        context.edges, context.slope = edges, slope
        by_head = torch.block_diag(*direction).T
        chunks = _edge_sums(sources, targets, edges)
        return torch.cat([functional.leaky_relu_(sums, slope) @ by_head for _, sums in chunks])

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor, None, None]:
        sources, targets, direction = context.saved_tensors
        edges, slope = context.edges, context.slope
        at_sources, at_targets = torch.zeros_like(sources), torch.zeros_like(targets)
        for part, sums in _edge_sums(sources, targets, edges):
            slopes = sums.gt_(0).clamp_(min=slope).view(-1, *direction.shape)
            passed = slopes.mul_(gradient[part, :, None])
            at_sources.index_add_(0, edges.sources[part], passed)
            at_targets.index_add_(0, edges.targets[part], passed)
        # LeakyReLU(x) is x times its own derivative, so this needs no further pass over the edges.
        at_direction = (at_sources * sources + at_targets * targets).sum(0)
        return at_sources * direction, at_targets * direction, at_direction, None, None


def _edge_sums(sources: Tensor, targets: Tensor, edges: Edges) -> Iterator[tuple[slice, Tensor]]:
    """Yield ``source + target`` for each chunk of edges, with the heads side by side."""
    nodes = torch.cat([sources, targets]).flatten(1).detach()
    ends = torch.stack([edges.sources, edges.targets + len(sources)], 1)
    size = max(CHUNK_VALUES // nodes.shape[1], 1)
    for start in range(0, max(len(ends), 1), size):
        part = slice(start, start + size)
        yield part, functional.embedding_bag(ends[part], nodes, mode="sum")
