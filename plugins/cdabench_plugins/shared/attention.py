"""Graph attention (Velickovic et al., 2018) on fixed sparse graphs, in plain torch."""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

import torch
from scipy.sparse import block_diag, csr_array
from torch import Tensor, nn
from torch.nn import functional

Scoring: TypeAlias = Literal["additive", "dot", "mean"]
NEGATIVE_SLOPE = 0.2


class Graph(NamedTuple):
    """Two sparse target x source matrices with entries in the same places.

    Attributes:
        counts: the number of parallel edges, so one source can stand for many identical nodes.
        weights: a factor on each message, applied after the softmax as in DGL's ``GATConv``.
    """

    counts: csr_array
    weights: csr_array


class Features(Protocol):
    """A node x feature matrix: a tensor, or anything else that can multiply one."""

    def __matmul__(self, weight: Tensor, /) -> Tensor: ...


def side_by_side(graphs: Sequence[Graph]) -> Graph:
    """Join graphs into one, with the nodes of each after those of the one before."""
    blocks = (block_diag(matrices, format="csr") for matrices in zip(*graphs, strict=True))
    return Graph(*(csr_array(each).sorted_indices() for each in blocks))


def edge_softmax(logits: Tensor, targets: Tensor, nodes: int) -> Tensor:
    """Normalise one logit per edge over the edges that end in the same one of ``nodes``."""
    shares: Tensor = _EdgeSoftmax.apply(logits, targets, nodes)  # type: ignore[no-untyped-call]
    return shares


class _EdgeSoftmax(torch.autograd.Function):
    """The softmax's gradient in closed form needs fewer passes than autograd would make."""

    @staticmethod
    def forward(context: Any, logits: Tensor, targets: Tensor, nodes: int) -> Tensor:
        peaks = logits.new_full((nodes,), -math.inf).scatter_reduce_(0, targets, logits, "amax")
        shares = (logits - peaks.gather(0, targets)).exp_()
        shares /= _target_sums(shares, targets, nodes)
        context.save_for_backward(shares, targets)
        context.nodes = nodes
        return shares

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        shares, targets = context.saved_tensors
        scaled = gradient * shares
        sums = _target_sums(scaled, targets, context.nodes)
        return scaled.addcmul_(shares, sums, value=-1), None, None


def _target_sums(numbers: Tensor, targets: Tensor, nodes: int) -> Tensor:
    """Give each edge the sum of ``numbers`` over the edges with its target."""
    return numbers.new_zeros(nodes).scatter_add_(0, targets, numbers).gather(0, targets)


class Edges(nn.Module):
    """The entries of a sparse matrix. They move with a network but stay out of its state."""

    targets: Tensor
    sources: Tensor
    entries: Tensor
    starts: Tensor
    by_source: Tensor
    targets_by_source: Tensor
    starts_by_source: Tensor

    def __init__(self, matrix: csr_array) -> None:
        super().__init__()
        targets, by_source = matrix.tocoo().row, matrix.indices.argsort(kind="stable")
        for name, array in {
            "targets": targets,
            "sources": matrix.indices,
            "entries": matrix.data,
            "starts": matrix.indptr[:-1],
            "by_source": by_source,
            "targets_by_source": targets[by_source],
            "starts_by_source": matrix.tocsc().indptr[:-1],
        }.items():
            dtype = torch.get_default_dtype() if name == "entries" else torch.int64
            self.register_buffer(name, torch.tensor(array, dtype=dtype), persistent=False)

    def total(self, values: Tensor, weights: Tensor) -> Tensor:
        """Sum, for each target, its sources' rows of ``values`` times one weight per edge."""
        totals = _weighted_sums(values.detach(), self.sources, self.starts, weights)
        traced: Tensor = _AlongReversedEdges.apply(totals, values, weights.detach(), self)  # type: ignore[no-untyped-call]
        return traced


class _AlongReversedEdges(torch.autograd.Function):
    """Passes ``totals`` through, and supplies their gradient with respect to ``values``.

    That gradient is the same kind of sum on the reversed graph. torch's own sorts the edges anew
    in every step, which takes several times as long.
    """

    @staticmethod
    def forward(context: Any, totals: Tensor, _: Tensor, weights: Tensor, edges: Edges) -> Tensor:
        context.weights, context.edges = weights, edges
        return totals

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None, None]:
        edges, gradient = context.edges, gradient.contiguous()
        weights = context.weights.gather(0, edges.by_source)
        back = _weighted_sums(gradient, edges.targets_by_source, edges.starts_by_source, weights)
        return gradient, back, None, None


def _weighted_sums(values: Tensor, rows: Tensor, starts: Tensor, weights: Tensor) -> Tensor:
    # Unlike a gather and a scatter, this never holds one row of values per edge.
    return functional.embedding_bag(rows, values, starts, mode="sum", per_sample_weights=weights)


class GraphAttention(nn.Module):
    """One independent attention layer for each of several graphs on the same nodes.

    The result has shape (nodes, graphs, width), with the heads side by side. A node that no
    edge reaches gets the bias. ``additive`` scoring is that of GAT; ``dot`` is the scaled dot
    product of both ends' projections, and ``mean`` weighs all neighbours alike.
    """

    log_counts: Tensor

    def __init__(
        self,
        graphs: Sequence[Graph],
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
        counts, weights = side_by_side(blocks)
        self.edges = Edges(weights)
        log_counts = torch.tensor(counts.data, dtype=self.edges.entries.dtype).log()
        self.register_buffer("log_counts", log_counts, persistent=False)
        self.weight = _glorot(features + width, features, len(graphs) * width)
        self.bias = nn.Parameter(torch.zeros(len(graphs), width))
        if scoring == "additive":
            head_width = width // heads
            self.source_and_target = _glorot(width + head_width, self.channels, 2, head_width)

    def forward(self, features: Features) -> Tensor:
        projected = (features @ self.weight).unflatten(1, (self.channels, -1)).transpose(0, 1)
        values = projected.flatten(0, 1).contiguous()
        logits = self._logits(projected, values) + self.log_counts
        attention = edge_softmax(logits, self.edges.targets, len(values))
        totals = self.edges.total(values, attention * self.edges.entries).view(projected.shape)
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
