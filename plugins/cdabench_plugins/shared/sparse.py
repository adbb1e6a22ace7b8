"""Constant sparse matrices for torch, and groups of identical nodes built on them."""

import copy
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
        places, starts, ends = (torch.tensor(part).long().to(values.device) for part in parts)
        return cls(places, starts, ends, values[places])

    def scaled(self, factors: Tensor) -> Self:
        return replace(self, values=self.values * factors.index_select(0, self.order))

    def times(self, dense: Tensor) -> Tensor:
        return weighted_sums(dense, self.columns, self.starts, self.values)


def weighted_sums(dense: Tensor, columns: Tensor, starts: Tensor, weights: Tensor) -> Tensor:
    """Multiply by a sparse matrix in row-major form. Nothing gets a gradient."""
    # As fast as torch's sparse tensors, with none of their cost of construction.
    table = dense.detach().contiguous()
    return embedding_bag(columns, table, starts, mode="sum", per_sample_weights=weights.detach())


class _Product(torch.autograd.Function):
    """Autograd would sort the entries in every backward pass, at several times the cost."""

    @staticmethod
    def forward(context: Any, dense: Tensor, matrix: _Rows, transpose: _Rows) -> Tensor:
        context.transpose = transpose
        return matrix.times(dense)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return context.transpose.times(gradient), None, None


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
        if not (dense.requires_grad and torch.is_grad_enabled()):
            return self._matrix.times(dense)
        traced: Tensor = _Product.apply(dense, self._matrix, self._transpose)
        return traced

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
