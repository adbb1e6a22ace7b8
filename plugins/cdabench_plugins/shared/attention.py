"""Graph attention (Velickovic et al., 2018) on fixed sparse graphs, in plain torch.

A graph is a sparse target x source matrix. An entry of ``n`` acts as ``n`` parallel edges, so
one source can stand for ``n`` identical nodes.
"""

import math
from collections.abc import Sequence
from typing import Literal, Protocol, TypeAlias

import torch
from scipy.sparse import block_diag, csr_array
from torch import Tensor, nn
from torch.nn import functional

Scoring: TypeAlias = Literal["additive", "dot", "mean"]
NEGATIVE_SLOPE = 0.2


class Features(Protocol):
    """A node x feature matrix: a tensor, or anything else that can multiply one."""

    def __matmul__(self, weight: Tensor, /) -> Tensor: ...


def edge_softmax(logits: Tensor, targets: Tensor, nodes: int) -> Tensor:
    """Normalise one logit per edge over the edges that end in the same one of ``nodes``."""
    with torch.no_grad():
        peaks = logits.new_full((nodes,), -math.inf).scatter_reduce_(0, targets, logits, "amax")
    shares = (logits - peaks.gather(0, targets)).exp()
    return shares / shares.new_zeros(nodes).scatter_add(0, targets, shares).gather(0, targets)


class Edges(nn.Module):
    """The entries of a sparse matrix. They move with a network but stay out of its state."""

    targets: Tensor
    sources: Tensor
    starts: Tensor
    weights: Tensor

    def __init__(self, graph: csr_array) -> None:
        super().__init__()
        for name, array, dtype in (
            ("targets", graph.tocoo().row, torch.int64),
            ("sources", graph.indices, torch.int64),
            ("starts", graph.indptr[:-1], torch.int64),
            ("weights", graph.data, torch.get_default_dtype()),
        ):
            self.register_buffer(name, torch.tensor(array, dtype=dtype), persistent=False)

    def total(self, values: Tensor, weights: Tensor) -> Tensor:
        """Sum, for each target, its sources' rows of ``values`` times one weight per edge."""
        # Unlike a gather and a scatter, this never holds one row of values per edge.
        return functional.embedding_bag(
            self.sources, values, self.starts, mode="sum", per_sample_weights=weights
        )


class GraphAttention(nn.Module):
    """One independent attention layer for each of several graphs on the same nodes.

    The result has shape (nodes, graphs, width), with the heads side by side. A node that no
    edge reaches gets the bias. ``additive`` scoring is that of GAT; ``dot`` is the scaled dot
    product of both ends' projections, and ``mean`` weighs all neighbours alike.
    """

    def __init__(
        self,
        graphs: Sequence[csr_array],
        features: int,
        width: int,
        heads: int = 1,
        scoring: Scoring = "additive",
    ) -> None:
        super().__init__()
        self.scoring = scoring
        self.channels = len(graphs) * heads
        # Each head of each graph is a block of one large graph, so all are computed at once.
        blocks = [graph for graph in graphs for _ in range(heads)]
        self.edges = Edges(csr_array(block_diag(blocks, format="csr")))
        self.weight = _glorot(features + width, features, len(graphs) * width)
        self.bias = nn.Parameter(torch.zeros(len(graphs), width))
        if scoring == "additive":
            head_width = width // heads
            self.source_and_target = _glorot(width + head_width, self.channels, 2, head_width)

    def forward(self, features: Features) -> Tensor:
        projected = (features @ self.weight).unflatten(1, (self.channels, -1)).transpose(0, 1)
        values = projected.flatten(0, 1)
        logits = self._logits(projected, values) + self.edges.weights.log()
        attention = edge_softmax(logits, self.edges.targets, len(values))
        totals = self.edges.total(values, attention).view(projected.shape)
        return totals.transpose(0, 1).reshape(-1, *self.bias.shape) + self.bias

    def _logits(self, projected: Tensor, values: Tensor) -> Tensor:
        sources, targets = self.edges.sources, self.edges.targets
        if self.scoring == "mean":
            return values.new_zeros(len(sources))
        if self.scoring == "dot":
            products = values.index_select(0, sources) * values.index_select(0, targets)
            return products.sum(1) / math.sqrt(values.shape[1])
        as_source, as_target = (self.source_and_target @ projected.mT).unbind(1)
        sums = as_source.flatten().gather(0, sources) + as_target.flatten().gather(0, targets)
        return functional.leaky_relu(sums, NEGATIVE_SLOPE)


def _glorot(fans: int, *shape: int) -> nn.Parameter:
    """Glorot's normal draw with the gain of ReLU; ``fans`` is inputs plus outputs of one layer."""
    return nn.Parameter(torch.randn(shape) * math.sqrt(4 / fans))
