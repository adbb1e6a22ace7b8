"""The parts of graph attention (Velickovic et al., 2018) on fixed sparse graphs."""

import math
import warnings
from typing import Any

import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional

from cdabench_plugins.shared.sparse import weighted_sums

NEGATIVE_SLOPE = 0.2


def edge_softmax(logits: Tensor, targets: Tensor, nodes: int) -> Tensor:
    """Normalise one logit per edge over the edges that end in the same one of ``nodes``."""
    shares: Tensor = _EdgeSoftmax.apply(logits, targets, nodes)
    return shares


class _EdgeSoftmax(torch.autograd.Function):
    """The softmax's gradient in closed form needs fewer passes than autograd would make."""

    @staticmethod
    def forward(context: Any, logits: Tensor, targets: Tensor, nodes: int) -> Tensor:
        peaks = logits.new_full((nodes,), -math.inf).scatter_reduce_(0, targets, logits, "amax")
        shares = (logits - peaks.index_select(0, targets)).exp_()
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
    return numbers.new_zeros(nodes).scatter_add_(0, targets, numbers).index_select(0, targets)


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
        totals: Tensor = _Totals.apply(values, weights, self)
        return totals

    def products(self, of_targets: Tensor, of_sources: Tensor) -> Tensor:
        """Return, for each edge, the dot product of its target's row and its source's."""
        bounds = functional.pad(self.starts, (0, 1), value=len(self.sources))
        shape = len(of_targets), len(of_sources)
        zeros = of_targets.new_zeros(len(self.sources))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
            pattern = torch.sparse_csr_tensor(
                bounds, self.sources, zeros, shape, check_invariants=False
            )
            products: Tensor = torch.sparse.sampled_addmm(
                pattern, of_targets, of_sources.T
            ).values()
        return products


class _Totals(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor, weights: Tensor, edges: Edges) -> Tensor:
        context.save_for_backward(values, weights)
        context.edges = edges
        return weighted_sums(values, edges.sources, edges.starts, weights)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        (values, weights), edges = context.saved_tensors, context.edges
        gradient = gradient.contiguous()
        by_source = weights.index_select(0, edges.by_source)
        on_values = weighted_sums(
            gradient, edges.targets_by_source, edges.starts_by_source, by_source
        )
        return on_values, edges.products(gradient, values.contiguous()), None
