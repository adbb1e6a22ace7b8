"""Constant sparse matrices for torch, and groups of identical nodes built on them."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor
from torch.nn.functional import embedding_bag

from cdabench import Floats, Ints
from cdabench_plugins.shared.dense import times

DENSE_FROM = 0.2
"""The share of entries from which a dense product is quicker than a sparse one."""


def constant(values: ArrayLike, device: torch.device) -> Tensor:
    """Copy numbers to a contiguous tensor of torch's default precision."""
    return torch.tensor(np.ascontiguousarray(values), dtype=torch.get_default_dtype()).to(device)


@dataclass(frozen=True)
class _Rows:
    """Entries sorted by row; ``order`` gives each one's place before sorting."""

    order: Tensor
    starts: Tensor
    columns: Tensor
    values: Tensor

    @classmethod
    def sort(cls, rows: Ints, columns: Ints, values: Tensor, count: int) -> Self:
        order = np.argsort(rows, kind="stable")
        parts = order, np.searchsorted(rows[order], np.arange(count)), columns[order]
        places, starts, ends = (torch.tensor(each).long().to(values.device) for each in parts)
        return cls(places, starts, ends, values[places])

    def scaled(self, factors: Tensor) -> Self:
        return replace(self, values=self.values * factors[self.order])

    def times(self, dense: Tensor) -> Tensor:
        return weighted_sums(dense, self.columns, self.starts, self.values)


def weighted_sums(dense: Tensor, columns: Tensor, starts: Tensor, weights: Tensor) -> Tensor:
    """Multiply by a sparse matrix in row-major form. Only ``weights`` get a gradient."""
    # As fast as torch's sparse tensors, with none of their cost of construction.
    table = dense.detach().contiguous()
    return embedding_bag(columns, table, starts, mode="sum", per_sample_weights=weights)


def with_transpose(product: Tensor, dense: Tensor, transpose: Callable[[Tensor], Tensor]) -> Tensor:
    """Give a sparse product its gradient for ``dense``: the transpose times its own gradient.

    Autograd would sort the entries anew in every backward pass, which takes several times as long.
    """
    if not (dense.requires_grad and torch.is_grad_enabled()):
        return product
    traced: Tensor = _Product.apply(product, dense, transpose)  # type: ignore[no-untyped-call]
    return traced


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, product: Tensor, _dense: Tensor, transpose: Any) -> Tensor:
        context.transpose = transpose
        return product.detach()

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        gradient = gradient.contiguous()
        return gradient, context.transpose(gradient), None


class Sparse:
    """A matrix that multiplies dense ones from the left. Entries at one place add up."""

    def __init__(
        self,
        rows: Ints,
        columns: Ints,
        shape: tuple[int, int],
        device: torch.device,
        values: Floats | None = None,
    ) -> None:
        weights = constant(np.ones(len(rows)) if values is None else values, device)
        self.entries = len(rows)
        self.device = device
        self._matrix = _Rows.sort(rows, columns, weights, shape[0])
        self._transpose = _Rows.sort(columns, rows, weights, shape[1])

    @classmethod
    def of(cls, matrix: Floats, device: torch.device) -> Self:
        """Keep the entries of a dense matrix that are not zero."""
        rows, columns = np.nonzero(matrix)
        return cls(rows, columns, (len(matrix), matrix.shape[1]), device, matrix[rows, columns])

    def __matmul__(self, dense: Tensor) -> Tensor:
        return with_transpose(self._matrix.times(dense), dense, self._transpose.times)

    @property
    def T(self) -> Self:
        """The transpose."""
        result = copy.copy(self)
        result._matrix, result._transpose = self._transpose, self._matrix
        return result

    def scaled(self, factors: Tensor) -> Self:
        """Multiply each entry, in the order they were given, by its own factor."""
        result = copy.copy(self)
        result._matrix = self._matrix.scaled(factors)
        result._transpose = self._transpose.scaled(factors)
        return result


def is_sparse(matrix: Floats) -> bool:
    """Whether a matrix has so few entries that it is quicker to multiply by in sparse form."""
    return bool(np.count_nonzero(matrix) < DENSE_FROM * matrix.size)


class Groups:
    """Moves rows between nodes and their groups; ``counts`` is a column of the groups' sizes."""

    def __init__(self, group: Ints, device: torch.device) -> None:
        counts = np.bincount(group)
        nodes = np.arange(len(group))
        self.nodes = len(group)
        self.counts = constant(counts[:, None], device)
        self._spread = Sparse(nodes, group, (len(group), len(counts)), device)
        self._total = Sparse(group, nodes, (len(counts), len(group)), device)

    def spread(self, rows: Tensor) -> Tensor:
        """Give each node the row of its group."""
        return self._spread @ rows

    def total(self, rows: Tensor) -> Tensor:
        """Add up the rows of each group's nodes."""
        return self._total @ rows


@dataclass(frozen=True)
class Blocks:
    """A node x node matrix, held as one value for each pair of groups."""

    values: Tensor
    groups: Groups

    def __matmul__(self, dense: Tensor) -> Tensor:
        return self.groups.spread(times(self.values, self.groups.total(dense)))
